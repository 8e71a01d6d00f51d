package euclid

import (
	"slices"

	"github.com/tacit/tacit/internal/linalg"
)

// fillProducts computes the rows and columns of the Gram matrix from place first on.
func (g *gramBasis) fillProducts(first int) {
	for p := first; p < len(g.work); p++ {
		row := g.gram.Row(p)[:p+1]
		clear(row)
		if g.Free {
			for q, other := range g.work[:p+1] {
				row[q] = g.lift * g.lift * g.work[p].overlap(other)
			}
		}
	}
	places := make([]int, 0, len(g.work))
	for output := range g.Outputs {
		places = places[:0]
		for p, c := range g.work {
			if c.sign(output) != 0 {
				places = append(places, p)
			}
		}
		switch old, _ := slices.BinarySearch(places, first); {
		case old == len(places):
		case g.sparse:
			g.addSparseProducts(output, places, old)
		default:
			g.addDenseProducts(output, places, old)
		}
	}
	for p := first; p < len(g.work); p++ {
		for q, v := range g.gram.Row(p)[:p] {
			g.gram.Data[q*g.gram.Stride+p] = v
		}
	}
}

// addDenseProducts adds one output's share to the lower triangle, for the constraints at the places
// that touch it, of which the first old need no rows of their own. It centres and scales a panel of
// columns at a time, so wide rows are never copied whole.
func (g *gramBasis) addDenseProducts(output int, places []int, old int) {
	const panelWidth = 256
	fresh := len(places) - old
	g.block = resized(g.block, fresh, len(places))
	clear(g.block.Data)
	for first := 0; first < g.cols; first += panelWidth {
		width := min(panelWidth, g.cols-first)
		g.panel = resized(g.panel, len(places), width)
		for k, p := range places {
			g.segment(g.panel.Row(k), g.work[p].row, output, first, g.work[p].sign(output))
		}
		entering := g.panel.Block(old, 0, fresh, width)
		if old > 0 {
			linalg.AddABt(g.pool, g.block.Block(0, 0, fresh, old), 1, entering, g.panel.Block(0, 0, old, width))
		}
		linalg.AddAAt(g.pool, g.block.Block(0, old, fresh, fresh), 1, entering)
	}
	for k, p := range places[old:] {
		row := g.gram.Row(p)
		for l, v := range g.block.Row(k)[:old+k+1] {
			row[places[l]] += v
		}
	}
}

// addSparseProducts is addDenseProducts for sparse rows, which are not centred. It spreads one row
// over a dense vector and reads the others against it.
func (g *gramBasis) addSparseProducts(output int, places []int, old int) {
	g.panel = resized(g.panel, 1, g.cols)
	spread := g.panel.Row(0)
	clear(spread)
	for k := old; k < len(places); k++ {
		c, row := g.work[places[k]], g.gram.Row(places[k])
		g.X.Each(c.row, func(j int, v float64) {
			scale := g.unit
			if g.scale != nil {
				scale *= g.run(g.scale, output)[j]
			}
			spread[j] = c.sign(output) * v * scale * scale
		})
		for _, q := range places[:k+1] {
			row[q] += g.work[q].sign(output) * g.X.Dot(g.work[q].row, spread)
		}
		g.X.Each(c.row, func(j int, _ float64) { spread[j] = 0 })
	}
}
