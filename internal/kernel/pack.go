package kernel

// block is the part of a product's B that starts at (top, left) and has size depth × cols. It is
// cut into tiles of tileWidth columns, and row k of tile t starts at data[t·tileStep + k·rowStep].
type block struct {
	data                   []float64
	top, left, depth, cols int
	rowStep, tileStep      int
}

// pack fills the block from B, with tiles as wide as rowStep.
func (b *block) pack(from Matrix) {
	for k := range b.depth {
		row := from.Row(b.top + k)[b.left:][:b.cols]
		for at := k * b.rowStep; len(row) > 0; at += b.tileStep {
			row = row[copy(b.data[at:at+b.rowStep], row):]
		}
	}
}

// packTransposed is pack for a B that is stored as its transpose.
func (b *block) packTransposed(from Matrix) {
	column := func(j int) []float64 { return from.Row(b.left + j)[b.top:][:b.depth] }
	for left := 0; left < b.cols; left += b.rowStep {
		tile, width := b.data[left/b.rowStep*b.tileStep:], min(b.rowStep, b.cols-left)
		j := 0
		for ; j+4 <= width; j += 4 {
			interleave(tile[j:], b.rowStep, column(left+j), column(left+j+1), column(left+j+2), column(left+j+3))
		}
		for ; j < width; j++ {
			for k, v := range column(left + j) {
				tile[k*b.rowStep+j] = v
			}
		}
	}
}

// interleave writes (w[k], x[k], y[k], z[k]) at dst[k·step].
func interleave(dst []float64, step int, w, x, y, z []float64) {
	x, y, z = x[:len(w)], y[:len(w)], z[:len(w)]
	for k := range w {
		row := dst[k*step : k*step+4 : k*step+4]
		row[0], row[1], row[2], row[3] = w[k], x[k], y[k], z[k]
	}
}
