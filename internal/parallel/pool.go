// Package parallel spreads numbered tasks over threads. Callers cut work into tasks by its shape
// alone and add partial results in task order, so the thread count never changes a result.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Pool runs tasks on a fixed number of threads. A nil Pool runs them on the caller's.
type Pool struct{ threads int }

// NewPool returns a pool of that many threads, or of all cores for 0. Close it after use.
func NewPool(threads int) *Pool {
	if threads <= 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	return &Pool{threads: threads}
}

// Close stops the pool's threads.
func (p *Pool) Close() {}

// Threads returns how many tasks can run at once.
func (p *Pool) Threads() int {
	if p == nil {
		return 1
	}
	return p.threads
}

// Each calls do(task) for 0 ≤ task < tasks and waits for all of them.
func (p *Pool) Each(tasks int, do func(task int)) {
	if p.Threads() == 1 || tasks <= 1 {
		for task := range tasks {
			do(task)
		}
		return
	}
	var next atomic.Int64
	var group sync.WaitGroup
	for range min(p.threads, tasks) {
		group.Go(func() {
			for task := int(next.Add(1)) - 1; task < tasks; task = int(next.Add(1)) - 1 {
				do(task)
			}
		})
	}
	group.Wait()
}
