package linalg

import (
	"github.com/tacit/tacit/internal/kernel"
	"github.com/tacit/tacit/internal/parallel"
)

// Spans cuts n items, each of that many entries to read, into as many runs as are worth a thread.
// It calls do for the items first ≤ i < end of each.
func Spans(pool *parallel.Pool, n, entries int, do func(first, end int)) {
	const taskEntries, mostTasks = 1 << 15, 16
	tasks := max(min(n*entries/taskEntries, n, mostTasks)&^1, 1)
	if tasks == 1 {
		do(0, n)
		return
	}
	pool.Each(tasks, func(task int) { do(task*n/tasks, (task+1)*n/tasks) })
}

// MulVec is kernel.MulVec on the pool's threads.
func MulVec(pool *parallel.Pool, dst []float64, a kernel.Matrix, x []float64) {
	Spans(pool, a.Rows, a.Cols, func(first, end int) { kernel.MulVec(dst[first:], a.Block(first, 0, end-first, a.Cols), x) })
}

// AddRows is kernel.AddRows on the pool's threads.
func AddRows(pool *parallel.Pool, dst []float64, a kernel.Matrix, c []float64) {
	const unit = 256 // columns: fewer would not be fetched ahead
	Spans(pool, (a.Cols+unit-1)/unit, unit*a.Rows, func(first, end int) {
		left := first * unit
		kernel.AddRows(dst[left:], a.Block(0, left, a.Rows, min(end*unit, a.Cols)-left), c)
	})
}
