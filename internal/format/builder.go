package format

import (
	"math"
	"slices"
	"strings"
)

// builder fills a table from records of text, for CSV and worksheets alike.
type builder struct {
	*Table
	layout
	limits Limits
	mark   byte // decimal
}

// textCell is a cell that is not a plain number. Its column is negative in the margin.
type textCell struct {
	row, column int
	text        []byte
}

func newBuilder(head []record, s Settings, sheet bool) (*builder, error) {
	l := findLayout(head, s, sheet)
	if l.width == 0 {
		return nil, errEmpty()
	}
	b := &builder{Table: &Table{Cols: l.width - l.margin, skipped: l.margin}, layout: l, limits: s.Limits}
	if l.titles > 0 {
		b.Noticef("skipped %d title row(s) above the table", l.titles)
	}
	if l.short {
		b.Noticef("the header is one name short, so the first column holds row names, as R writes them")
	}
	if l.header == nil {
		return b, nil
	}
	b.Names = l.header[l.margin:]
	if k := slices.IndexFunc(b.Names, Numeric); k >= 0 && s.Header != "yes" {
		b.Noticef("the first row was taken for column names though %s is a number; if it is data, use --header no", b.Names[k])
	}
	return b, nil
}

// grow adds room for so many rows. share is the part of the file that ends with them.
func (b *builder) grow(rows int, share float64) error {
	if err := b.limits.CheckDense(float64(b.Rows+rows), float64(b.Cols)); err != nil {
		return err
	}
	b.Rows += rows
	b.Values = reserve(b.Values, rows*b.Cols, share)[:b.Rows*b.Cols]
	b.Lines = reserve(b.Lines, rows, share)[:b.Rows]
	if b.margin > 0 {
		b.RowNames = reserve(b.RowNames, rows, share)[:b.Rows]
	}
	return nil
}

// fill writes a record's plain numbers to a row, and appends its other cells to texts. Calls for
// different rows may run at once.
func (b *builder) fill(texts []textCell, row int, r record) ([]textCell, error) {
	if n := extent(r.cells); n > b.width {
		return texts, b.errRagged(r.line, n)
	}
	b.Lines[row] = r.line
	values := b.Values[row*b.Cols : (row+1)*b.Cols]
	for j, cell := range r.cells[:b.margin] {
		texts = append(texts, textCell{row, j - b.margin, cell})
	}
	for j, cell := range r.cells[b.margin:b.width] {
		v, ok := PlainNumber(cell, b.mark)
		if !ok {
			if v = math.NaN(); len(cell) > 0 {
				texts = append(texts, textCell{row, j, cell})
			}
		}
		values[j] = v
	}
	return texts, nil
}

func (b *builder) addTexts(texts []textCell) {
	for _, c := range texts {
		if c.column >= 0 {
			b.Values[c.row*b.Cols+c.column] = b.cell(c.text)
		} else {
			b.RowNames[c.row] = joinName(b.RowNames[c.row], string(c.text))
		}
	}
}

// joinName adds a level of an index to a row's name.
func joinName(name, level string) string {
	if name == "" {
		return level
	}
	return strings.TrimSpace(name + " " + level)
}

func (b *builder) errRagged(line, cells int) error {
	return Errorf("the row has %d cell(s) where the table has %d", cells, b.width).At(line, min(cells, b.width)+1).
		Try("complete or remove the row, quote text that holds the separator, or name that with --separator")
}

func (b *builder) finish() *Table {
	b.readWords(b.mark)
	b.dropTotal()
	if !slices.ContainsFunc(b.RowNames, func(name string) bool { return name != "" }) {
		b.RowNames = nil
	}
	return b.Table
}
