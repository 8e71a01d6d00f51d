package kernel

import (
	"math/bits"
	"sync"
)

// AddAB adds alpha·A·B to C. As in all the products, C must not overlap A or B.
func AddAB(c Matrix, alpha float64, a, b Matrix) {
	p := product{c: c, a: a, b: b, alpha: alpha, rows: c.Rows, cols: b.Cols, depth: a.Cols}
	p.add()
}

// AddABt adds alpha·A·Bᵀ to C.
func AddABt(c Matrix, alpha float64, a, b Matrix) {
	p := product{c: c, a: a, b: b, alpha: alpha, rows: c.Rows, cols: c.Cols, depth: a.Cols, flipB: true}
	p.add()
}

// AddAtB adds alpha·Aᵀ·B to C.
func AddAtB(c Matrix, alpha float64, a, b Matrix) {
	p := product{c: c, a: a, b: b, alpha: alpha, rows: a.Cols, cols: b.Cols, depth: a.Rows, flipA: true}
	p.add()
}

// AddAAt adds alpha·A·Aᵀ to the lower triangle of C. Entries above the diagonal may change too.
func AddAAt(c Matrix, alpha float64, a Matrix) {
	p := product{c: c, a: a, b: a, alpha: alpha, rows: c.Rows, cols: c.Rows, depth: a.Cols, flipB: true, lower: true}
	p.add()
}

// AddAtA adds alpha·Aᵀ·A to the lower triangle of C. Entries above the diagonal may change too.
func AddAtA(c Matrix, alpha float64, a Matrix) {
	p := product{c: c, a: a, b: a, alpha: alpha, rows: a.Cols, cols: a.Cols, depth: a.Rows, flipA: true, lower: true}
	p.add()
}

// product is C += alpha·A·B, with A of size rows × depth and B of size depth × cols after any
// transposes. It is blocked after Goto and van de Geijn 2008: a block of B is packed into tiles
// that stay in the second-level cache while strips of A pass over them. A is read where it lies.
type product struct {
	c, a, b           Matrix
	alpha             float64
	rows, cols, depth int
	flipA, flipB      bool // the operand is stored transposed
	lower             bool // only C's lower triangle is wanted
}

const (
	blockDepth, blockCols = 256, 240 // a packed block; every tileWidth divides blockCols

	fewRows     = 32 // up to here, packing B costs more than it saves
	directDepth = 32 // rows of an unpacked B that are walked side by side
	veryFewRows = 4  // up to here, so does transposing it
)

// packed is large enough to be allocated on a page boundary, so its tiles start on cache lines.
type packed [blockDepth * blockCols]float64

var buffers = sync.Pool{New: func() any { return new(packed) }}

func (p *product) add() {
	p.c.mustHold(p.rows, p.cols)
	p.a.mustHold(flipped(p.flipA, p.rows, p.depth))
	p.b.mustHold(flipped(p.flipB, p.depth, p.cols))
	switch {
	case p.rows == 0 || p.cols == 0 || p.depth == 0:
	case p.flipB && p.rows <= veryFewRows:
		p.addByRows()
	case !p.flipB && (p.rows <= fewRows || p.b.Stride <= sets[active].tileWidth):
		p.addDirect()
	default:
		p.addPacked()
	}
}

func flipped(flip bool, i, j int) (first, second int) {
	if flip {
		return j, i
	}
	return i, j
}

// addByRows computes A·Bᵀ as one matrix-vector product for each row of A.
func (p *product) addByRows() {
	var scores [16]float64
	for left := 0; left < p.cols; left += len(scores) {
		band := scores[:min(len(scores), p.cols-left)]
		for i := range p.rows {
			mulVec(band, p.b.Data[left*p.b.Stride:], p.a.Row(i), p.b.Stride)
			axpy(p.alpha, band, p.c.Row(i)[left:])
		}
	}
}

func (p *product) addDirect() {
	for k := 0; k < p.depth; k += directDepth {
		p.addBlock(block{
			data: p.b.Data[k*p.b.Stride:], top: k, depth: min(directDepth, p.depth-k), cols: p.cols,
			rowStep: p.b.Stride, tileStep: sets[active].tileWidth,
		})
	}
}

func (p *product) addPacked() {
	buffer, width := buffers.Get().(*packed), sets[active].tileWidth
	for k := 0; k < p.depth; k += blockDepth {
		depth := min(blockDepth, p.depth-k)
		for left := 0; left < p.cols; left += blockCols {
			b := block{
				data: buffer[:], top: k, left: left, depth: depth, cols: min(blockCols, p.cols-left),
				rowStep: width, tileStep: depth * width,
			}
			if p.flipB {
				b.packTransposed(p.b)
			} else {
				b.pack(p.b)
			}
			p.addBlock(b)
		}
	}
	buffers.Put(buffer)
}

// addBlock adds the part of the product that involves one block of B.
func (p *product) addBlock(b block) {
	aRow, aCol := flipped(p.flipA, p.a.Stride, 1)
	i := 0
	if p.lower {
		i = b.left
	}
	for i < p.rows {
		height := min(sets[active].tileHeight, 1<<(bits.Len(uint(p.rows-i))-1))
		cols := b.cols
		if p.lower {
			cols = min(cols, i+height-b.left)
		}
		addStrip(p.c.Data[i*p.c.Stride+b.left:], p.a.Data[i*aRow+b.top*aCol:], b.data, p.alpha,
			height, cols, b.depth, p.c.Stride, aRow, aCol, b.rowStep, b.tileStep)
		i += height
	}
}
