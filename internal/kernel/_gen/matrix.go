package main

import "fmt"

const (
	cacheLine   = 64  // bytes
	fetchAhead  = 512 // bytes
	tileVectors = 3   // the width of the product's register tile
)

func mulVec(p *program)        { rowProducts(p, "dst") }
func mulVecSquares(p *program) { rowProducts(p, "dst", "squares") }

// rowProducts multiplies each row by x and, given a second output, by itself. Four rows at a time
// share the loads of x. A row's result does not depend on its place in the matrix.
func rowProducts(p *program, outputs ...string) {
	next, stride, rows := p.baseArg("a"), p.strideArg("stride"), p.lenArg("dst")
	var dsts []word
	for _, name := range outputs {
		dsts = append(dsts, p.baseArg(name))
	}
	for _, height := range []int{4, 1} {
		p.comment(fmt.Sprintf("Rows in groups of %d.", height))
		p.countDown(rows, height, func() {
			sums := p.zeros(height * len(dsts))
			group := make([]word, height)
			for i := range group {
				group[i] = p.clone(next)
				p.addWord(next, stride)
			}
			p.scope(func() { sumRows(p, sums, group) })
			for i, dst := range dsts {
				p.storeSums(address{base: dst}, sums[i*height:][:height], p.newVec())
				p.addConst(dst, height*floatSize)
			}
		})
	}
}

// sumRows adds each row times x to its sum, and its squares to any sums that follow.
func sumRows(p *program, sums []vec, rows []word) {
	x := p.baseArg("x")
	p.each(p.lenArg("x"), append([]word{x}, rows...), 2, func(_ int, s span) {
		weights, entries := p.read(x, s), p.newVec()
		for i, row := range rows {
			p.load(entries, s.from(row), s.partial)
			p.apply(mulAdd, sums[i], entries, weights)
			if len(sums) > len(rows) {
				p.apply(mulAdd, sums[len(rows)+i], entries, entries)
			}
		}
	})
}

// addRows keeps up to eight vectors of dst in registers while it walks down the rows.
func addRows(p *program) {
	dst, top, stride := p.baseArg("dst"), p.baseArg("a"), p.strideArg("stride")
	p.sweep(p.lenArg("dst"), []word{dst, top}, []int{8, 4, 2, 1}, func(group []span) {
		sums := make([]vec, len(group))
		for i, s := range group {
			sums[i] = p.read(dst, s)
		}
		row, c := p.clone(top), p.baseArg("c")
		p.countDown(p.lenArg("c"), 1, func() {
			skip, factor := p.newLabel("skip"), p.newVec()
			p.jumpIfTiny(address{base: c}, p.newWord(), skip)
			p.broadcast(factor, address{base: c})
			for i, s := range group {
				p.scope(func() { p.apply(mulAdd, sums[i], factor, p.read(row, s)) })
			}
			p.label(skip)
			p.addWord(row, stride)
			p.addConst(c, floatSize)
		})
		for i, s := range group {
			p.write(dst, s, sums[i])
		}
	})
}

// strip holds the registers that last through addStrip.
type strip struct{ c, b, aRow, aCol, bRow word }

// addStrip has a version for each height that is a power of two, and walks along it tile by tile.
func addStrip(p *program) {
	s := strip{p.baseArg("c"), p.baseArg("b"), p.strideArg("aRow"), p.strideArg("aCol"), p.strideArg("bRow")}
	cols := p.intArg("cols")
	for height := p.tileHeight; height >= 1; height /= 2 {
		p.comment(fmt.Sprintf("A strip of height %d.", height))
		lower := p.newLabel("lower")
		p.scope(func() { p.jumpIfBelow(p.intArg("height"), height, lower) })
		p.sweep(cols, []word{s.c}, []int{tileVectors, 2, 1}, func(group []span) {
			sums := p.zeros(height * len(group))
			p.scope(func() { s.prefetchC(p, height, group) })
			p.scope(func() { s.multiply(p, sums, group) })
			p.scope(func() { s.addTo(p, sums, group) })
			if len(group) == tileVectors {
				p.addWord(s.b, p.strideArg("bTile"))
			} else {
				p.addConst(s.b, len(group)*p.lanes*floatSize)
			}
		})
		p.end()
		p.label(lower)
	}
}

// prefetchC asks for a tile of C, which then arrives while the tile's sums are formed.
func (s strip) prefetchC(p *program, height int, group []span) {
	row, cRow := p.clone(s.c), p.strideArg("cRow")
	for range height {
		for offset := 0; offset < len(group)*p.lanes*floatSize; offset += cacheLine {
			p.prefetch(address{base: row, offset: offset}, 2)
		}
		p.addWord(row, cRow)
	}
}

// multiply sums a tile of A·B in registers, one outer product of a column and a row at a time.
func (s strip) multiply(p *program, sums []vec, group []span) {
	height := len(sums) / len(group)
	thirds := []word{p.baseArg("a")} // rows 0, 3 and 6: an address reaches two rows further
	for len(thirds)*3 < height {
		row := p.clone(thirds[len(thirds)-1])
		for range 3 {
			p.addWord(row, s.aRow)
		}
		thirds = append(thirds, row)
	}
	b, next, ahead := p.clone(s.b), p.clone(thirds[len(thirds)-1]), p.strideArg("aAhead")
	for range height - 3*(len(thirds)-1) {
		p.addWord(next, s.aRow) // to the strip below
	}
	p.countDown(p.intArg("depth"), 1, func() {
		row := make([]vec, len(group))
		for j, span := range group {
			row[j] = p.read(b, span)
			if len(group) == tileVectors && span.offset%cacheLine == 0 {
				p.prefetch(address{base: b, offset: span.offset + fetchAhead}, 1)
			}
		}
		if height == p.tileHeight {
			p.prefetch(address{base: next}, 2)
			p.addWord(next, ahead)
		}
		factor := p.newVec()
		for i := range height {
			p.broadcast(factor, address{base: thirds[i/3], index: s.aRow, scale: i % 3})
			for j := range group {
				p.apply(mulAdd, sums[i*len(group)+j], factor, row[j])
			}
		}
		for _, pointer := range thirds {
			p.addWord(pointer, s.aCol)
		}
		p.addWord(b, s.bRow)
	})
}

// addTo adds alpha times the tile to C.
func (s strip) addTo(p *program, sums []vec, group []span) {
	alpha, row, cRow := p.floatArg("alpha"), p.clone(s.c), p.strideArg("cRow")
	for i, sum := range sums {
		if i > 0 && i%len(group) == 0 {
			p.addWord(row, cRow)
		}
		p.scope(func() {
			entries := p.read(row, group[i%len(group)])
			p.apply(mulAdd, entries, alpha, sum)
			p.write(row, group[i%len(group)], entries)
		})
	}
}
