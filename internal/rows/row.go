package rows

import (
	"math"

	"github.com/tacit/tacit/internal/kernel"
	"github.com/tacit/tacit/internal/twofold"
)

// Square returns the squared length of row i.
func (m Matrix) Square(i int) float64 {
	_, value := m.Store.Entries(i)
	if m.Ones {
		return kernel.Dot(value, value) + 1
	}
	return kernel.Dot(value, value)
}

// DotExact returns ⟨row i, w⟩ in twice the precision.
func (m Matrix) DotExact(i int, w []float64) (sum twofold.Number) {
	index, value := m.Store.Entries(i)
	if index == nil {
		sum.Hi, sum.Lo = kernel.DotExact(value, w[:len(value)])
	}
	for k, j := range index {
		sum = sum.AddProduct(value[k], w[j])
	}
	if m.Ones {
		sum = sum.Add(twofold.Number{Hi: w[len(w)-1]})
	}
	return sum
}

// AxpyExact adds a·(row i) to hi + lo in twice the precision.
func (m Matrix) AxpyExact(a twofold.Number, i int, hi, lo []float64) {
	add := func(j int, v float64) {
		sum := twofold.Number{Hi: hi[j], Lo: lo[j] + a.Lo*v}.AddProduct(a.Hi, v)
		hi[j], lo[j] = sum.Hi, sum.Lo
	}
	index, value := m.Store.Entries(i)
	if d := len(value); index == nil {
		kernel.AxpyExact(a.Hi, value, hi[:d], lo[:d])
		if a.Lo != 0 {
			kernel.Axpy(a.Lo, value, lo[:d])
		}
	}
	for k, j := range index {
		add(int(j), value[k])
	}
	if m.Ones {
		add(len(hi)-1, 1)
	}
}

// Each calls do with the column and value of every stored entry of row i.
func (m Matrix) Each(i int, do func(j int, v float64)) {
	index, value := m.Store.Entries(i)
	for j, v := range value {
		if index != nil {
			j = int(index[j])
		}
		do(j, v)
	}
	if m.Ones {
		_, d := m.Store.Dims()
		do(d, 1)
	}
}

// DotAbs returns Σⱼ|xᵢⱼwⱼ|, which bounds the rounding of a product with row i.
func (m Matrix) DotAbs(i int, w []float64) (sum float64) {
	m.Each(i, func(j int, v float64) { sum += math.Abs(v * w[j]) })
	return sum
}
