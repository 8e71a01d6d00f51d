package certify_test

import (
	"math/big"
	"math/bits"

	"github.com/tacit/tacit/internal/problem"
)

// rationals is a vector in exact arithmetic.
type rationals []*big.Rat

func zeroRationals(size int) rationals {
	v := make(rationals, size)
	for j := range v {
		v[j] = new(big.Rat)
	}
	return v
}

func (v rationals) dot(other rationals) *big.Rat {
	sum := new(big.Rat)
	for j, x := range v {
		sum.Add(sum, new(big.Rat).Mul(x, other[j]))
	}
	return sum
}

// exactConstraints returns each constraint's row, and its signs on the free intercepts. The
// intercept of class 0 is held at 0.
func exactConstraints(p problem.Margin) (vectors, signs []rationals) {
	n, d := p.X.Dims()
	count := max(p.Outputs, 2)
	for i := range n {
		own := max(int(p.Y[i]), 0)
		for rival := range count {
			if rival == own {
				continue
			}
			vector, sign := zeroRationals(count*d), zeroRationals(count)
			p.X.Each(i, func(j int, v float64) {
				vector[own*d+j].SetFloat64(v)
				vector[rival*d+j].SetFloat64(-v)
			})
			sign[own].SetInt64(1)
			sign[rival].SetInt64(-1)
			if !p.Free {
				sign = sign[:1]
			}
			vectors, signs = append(vectors, vector[(count-p.Outputs)*d:]), append(signs, sign[1:])
		}
	}
	return vectors, signs
}

// exactSquaredNorm returns the optimal ‖w‖₂², or nil if no weights separate the rows. It tries the
// optimality conditions on every set of constraints, so there must be few, and rows of every class.
func exactSquaredNorm(p problem.Margin) *big.Rat {
	vectors, signs := exactConstraints(p)
	count, free, one := len(vectors), len(signs[0]), big.NewRat(1, 1)
	// Row k times (α, b) is the margin of constraint k, and the later rows balance the classes.
	system := make([]rationals, count+free)
	for k := range system {
		system[k] = zeroRationals(count + free)
	}
	for k, vector := range vectors {
		for l, other := range vectors {
			system[k][l] = vector.dot(other)
		}
		for c, sign := range signs[k] {
			system[k][count+c], system[count+c][k] = sign, sign
		}
	}
	for set := uint(1); set < 1<<count; set++ {
		if bits.OnesCount(set) > len(vectors[0])+free {
			continue
		}
		x, sum := solveTight(system, count, set), new(big.Rat)
		for k := 0; k < count && x != nil; k++ {
			if sum.Add(sum, x[k]); x[k].Sign() < 0 || system[k].dot(x).Cmp(one) < 0 {
				x = nil
			}
		}
		if x != nil {
			return sum
		}
	}
	return nil
}

// solveTight returns the (α, b) that gives the set's constraints margin 1 and the others no weight,
// by Gauss–Jordan elimination, or nil if there is not exactly one.
func solveTight(system []rationals, count int, set uint) rationals {
	var places []int
	for k := range system {
		if k >= count || set>>k&1 == 1 {
			places = append(places, k)
		}
	}
	size := len(places)
	table := make([]rationals, size)
	for i, k := range places {
		table[i] = zeroRationals(size + 1)
		for j, l := range places {
			table[i][j].Set(system[k][l])
		}
		if k < count {
			table[i][size].SetInt64(1)
		}
	}
	for j := range size {
		pivot := j
		for pivot < size && table[pivot][j].Sign() == 0 {
			pivot++
		}
		if pivot == size {
			return nil
		}
		table[j], table[pivot] = table[pivot], table[j]
		for i, row := range table {
			ratio := new(big.Rat).Quo(row[j], table[j][j])
			for l := j; l <= size && i != j; l++ {
				row[l].Sub(row[l], new(big.Rat).Mul(ratio, table[j][l]))
			}
		}
	}
	x := zeroRationals(len(system))
	for i, k := range places {
		x[k].Quo(table[i][size], table[i][i])
	}
	return x
}
