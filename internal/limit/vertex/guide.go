package vertex

import "math"

// A guide steers the choice of columns in L∞ when they do not all fit in a round. The dual there is
// to minimise ‖Aᵀα‖₁, and a column left out at ±1 turns its term into a linear one. That is right
// only near the prices from which the sign was taken, and a vertex can be far off. So the guide
// holds the columns' prices at the best dual point yet. A round takes the columns on which those
// are nearest to zero, and gives the rest their signs (after Portnoy and Koenker 1997).
type guide []float64

// firstGuide returns the prices at the simplest dual point: multipliers in proportion to the target,
// with the classes in balance.
func (a *design) firstGuide() guide {
	counts := map[float64]float64{}
	if a.signed {
		for _, label := range a.Y {
			counts[label]++
		}
	}
	list, multipliers := make([]int, a.rows), make([]float64, a.rows)
	total, size := 0.0, a.targetSize()
	for i := range list {
		example, _, _ := a.decode(i)
		list[i], multipliers[i] = i, a.targetOf(i)/size/max(counts[a.Y[example]], 1)
		total += multipliers[i] * a.targetOf(i)
	}
	prices := make([]float64, a.cols)
	a.combine(prices, list, multipliers)
	for j := range prices {
		prices[j] /= total
	}
	return prices[:a.weights]
}

// approach moves the guide to the point of least L1 norm on its way to the given prices. That is a
// weighted median of the places where its entries change sign.
func (g guide) approach(prices []float64) {
	var crossings []ranked
	descent := 0.0
	for j, from := range g {
		rate := prices[j] - from
		if from*rate >= 0 {
			descent -= math.Abs(rate)
			continue
		}
		descent += math.Abs(rate)
		if place := -from / rate; place < 1 {
			crossings = append(crossings, ranked{place, 2 * math.Abs(rate), j})
		}
	}
	share := 1.0
	if passed := takeSmallest(crossings, descent); passed < len(crossings) {
		// Always moving a little keeps the next round from repeating this one.
		share = max(crossings[passed].rank, 0.1)
	}
	for j := range g {
		g[j] += share * (prices[j] - g[j])
	}
}

// steer picks the columns of the next round, and puts each weight outside the basis on the side
// that suits its price if it is picked, and its guide if not.
func (s *solver) steer() {
	count := s.guidedColumns()
	switch gamma := s.cols - 1; {
	case s.guide == nil:
		s.guide = s.firstGuide()
	case s.pricesFeasible():
		copy(s.guide, s.p)
		s.picked = s.nearestToGuide(count)
		return
	case s.stair(gamma).basic():
		s.guide.approach(s.p)
	}
	s.picked = s.nearestToGuide(count)
	for j, price := range s.guide {
		if s.pieces[j] != 0 {
			s.pieces[j] = heading(price)
		}
	}
	for _, j := range s.picked {
		if s.pieces[j] != 0 && s.p[j] != 0 {
			s.pieces[j] = heading(s.p[j])
		}
	}
}

func (s *solver) nearestToGuide(count int) []int {
	s.ranks = s.ranks[:0]
	for j, price := range s.guide {
		if s.size[j] > 0 {
			s.ranks = append(s.ranks, ranked{math.Abs(price) / s.size[j], 1, j})
		}
	}
	return appendLowest(nil, s.ranks, count)
}

func (s *solver) pricesFeasible() bool {
	for j := range s.weights {
		if stair := s.stair(j); !stair.basic() && s.room(j, stair) < 0 {
			return false
		}
	}
	return true
}
