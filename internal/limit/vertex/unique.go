package vertex

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tacit/tacit/result"
)

// A leeway is the directions in which a variable's level can move at its optimal price.
type leeway struct{ down, up bool }

// leeway reads the directions off the stair of variable v. At a corner both pieces count.
func (s *solver) leeway(v int) leeway {
	stair := s.stair(v)
	atCorner := s.room(v, stair) <= 0
	switch {
	case stair.low == stair.high:
		return leeway{stair.kink, stair.kink}
	case !atCorner:
		return leeway{stair.basic(), stair.basic()}
	}
	value := s.p[v]
	if stair.basic() {
		value = s.x[v]
	}
	upperEnd := stair.beside(value) > stair.piece
	// A level at the upper end of its span can fall; a price there lets the level rise.
	return leeway{down: upperEnd == stair.basic(), up: upperEnd != stair.basic()}
}

// uniqueness decides whether other weights are optimal too. The optimal points are the feasible
// ones that suit the optimal prices, so the directions in which one can leave the vertex form a
// cone. The weights are unique just when a generic linear function of them is zero on that cone
// (Mangasarian, Uniqueness of solution in linear programming, 1979).
func (s *solver) uniqueness(ctx context.Context) result.Uniqueness {
	if s.boxed && slices.Contains(s.size[:s.weights], 0) {
		return result.Tied
	}
	leeways := make([]leeway, len(s.pieces))
	var open, openWeight, degenerate bool
	for v := range leeways {
		way := s.leeway(v)
		leeways[v] = way
		if s.stair(v).basic() {
			degenerate = degenerate || !way.down || !way.up
		} else if way.down || way.up {
			open, openWeight = true, openWeight || v < s.weights
		}
	}
	switch {
	case !open:
		return result.Unique
	case openWeight && !degenerate:
		return result.Tied
	}
	for _, sign := range []float64{1, -1} {
		cone := s.cone(leeways, sign)
		if cone.run(ctx) != nil {
			return result.Undecided
		}
		// A direction that lowers the cost is followed until some weight has moved by its unit.
		for j, level := range cone.x[:s.weights] {
			if math.Abs(level)*s.size[j] > 0.5 {
				return result.Tied
			}
		}
	}
	return result.Unique
}

// cone returns a solver for the least random cost, times sign, over the directions that the leeways
// allow. It starts at the apex, with the basis of s.
func (s *solver) cone(leeways []leeway, sign float64) *solver {
	random := rand.New(rand.NewPCG(3, 4))
	costs := make([]float64, s.weights)
	for j := range costs {
		costs[j] = sign * (1 + random.Float64()) * s.size[j]
	}
	stairOf := func(v int) stair {
		way, reach, cost := leeways[v], math.Inf(1), 0.0
		switch {
		case v < s.weights:
			reach, cost = 1/s.size[v], costs[v]
		case v < s.weights+s.intercepts:
			return stair{kink: true, piece: s.pieces[v]}
		case v < s.cols:
			way = leeway{} // γ keeps its optimal value
		}
		box := stair{mid: cost}
		if way.down {
			box.low = -reach
		}
		if way.up {
			box.high = reach
		}
		if !s.stair(v).basic() {
			box.piece = box.beside(0)
		}
		return box
	}
	unitsAt := func([]float64) units {
		return units{row: 100, rowPrice: 100, weight: math.Inf(1), weightPrice: math.Inf(1), multipliers: 100}
	}
	cone := newSolver(&program{design: s.design, stairOf: stairOf, unitsAt: unitsAt, boxed: true})
	cone.basis = basis{active: s.active, basic: s.basic, block: cloned(s.block), inverse: cloned(s.inverse)}
	return cone
}
