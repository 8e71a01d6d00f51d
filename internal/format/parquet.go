package format

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"math"
	"math/big"
	"slices"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	thrift "github.com/parquet-go/parquet-go/format"
)

// readParquet parses a table of flat columns. Those that pandas' metadata calls the index name the rows.
func readParquet(ctx context.Context, src *source, s Settings) (t *Table, err error) {
	defer contain("Parquet", &err)
	whole, err := src.whole()
	if err != nil {
		return nil, err
	}
	file, err := openParquet(whole, s.Limits)
	if err != nil {
		return nil, err
	}
	index := pandasIndex(file)
	t = &Table{Rows: int(file.NumRows())}
	for _, column := range file.Root().Columns() {
		if !column.Leaf() || column.Repeated() {
			return nil, Errorf("the column %s holds lists or records", Quote(column.Name())).Try("save one value per cell")
		}
		if !slices.Contains(index, any(column.Name())) {
			t.Names = append(t.Names, column.Name())
		}
	}
	t.Cols = len(t.Names)
	t.Values = make([]float64, t.Rows*t.Cols)
	if t.Cols < len(file.Root().Columns()) {
		t.RowNames = make([]string, t.Rows)
	}
	j := 0
	for k, column := range file.Root().Columns() {
		// The schema lists the root and then its columns. Only it knows of float16.
		decode := parquetDecoder(t, cmp.Or(column.Type().LogicalType(), &file.Metadata().Schema[k+1].LogicalType))
		store := func(i int, cell float64) { t.Values[i*t.Cols+j] = cell }
		isIndex := slices.Contains(index, any(column.Name()))
		if isIndex {
			store = func(i int, cell float64) { t.RowNames[i] = joinName(t.RowNames[i], t.Text(cell)) }
		}
		if err := readParquetColumn(ctx, t, column, decode, store); err != nil {
			return nil, errDamaged("Parquet", err)
		}
		if !isIndex {
			j++
		}
	}
	mark, err := textMark(t, s.Decimal)
	if err != nil {
		return nil, err
	}
	t.readWords(mark)
	return t, nil
}

// openParquet reads the footer, and checks what it promises against the limits.
func openParquet(whole *io.SectionReader, limits Limits) (*parquet.File, error) {
	var end [8]byte // the footer's length and the magic
	if _, err := whole.ReadAt(end[:], whole.Size()-8); err != nil || int64(binary.LittleEndian.Uint32(end[:])) > whole.Size() {
		return nil, errTruncated()
	}
	file, err := parquet.OpenFile(whole, whole.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, errDamaged("Parquet", err)
	}
	rows, cols, size := float64(file.NumRows()), float64(len(file.Root().Columns())), 0.0
	if rows < 1 {
		return nil, errEmpty()
	}
	if err := limits.CheckDense(rows, cols); err != nil {
		return nil, err
	}
	for _, group := range file.Metadata().RowGroups {
		for _, chunk := range group.Columns {
			size += math.Abs(float64(chunk.MetaData.TotalUncompressedSize))
		}
	}
	// A cell counts as the two bytes that it takes in CSV at least.
	if err := limits.checkUnpacked(max(size, 2*rows*cols), whole.Size()); err != nil {
		return nil, err
	}
	return file, nil
}

// pandasIndex lists the names of the index columns. An index that is a plain range is not stored,
// and appears here as a map.
func pandasIndex(file *parquet.File) (names []any) {
	var metadata struct {
		Index []any `json:"index_columns"`
	}
	if text, ok := file.Lookup("pandas"); !ok || json.Unmarshal([]byte(text), &metadata) != nil {
		return []any{"__index_level_0__"}
	}
	return metadata.Index
}

// readParquetColumn calls store with each cell of a column.
func readParquetColumn(ctx context.Context, t *Table, column *parquet.Column, decode func(parquet.Value) float64, store func(i int, cell float64)) error {
	pages := column.Pages()
	defer pages.Close()
	values := make([]parquet.Value, 1024)
	for i := 0; i < t.Rows; {
		if err := ctx.Err(); err != nil {
			return err
		}
		page, err := pages.ReadPage()
		if err != nil {
			return err
		}
		for reader := page.Values(); err == nil; {
			var n int
			if n, err = reader.ReadValues(values); i+n > t.Rows || n == 0 && err == nil {
				return errors.New("a column's length is not the table's")
			}
			for _, value := range values[:n] {
				if value.IsNull() {
					store(i, math.NaN())
				} else {
					store(i, decode(value))
				}
				i++
			}
		}
		if parquet.Release(page); !errors.Is(err, io.EOF) {
			return err
		}
	}
	return nil
}

// parquetDecoder returns the function that turns a value of that type into a cell. Dates and
// times become text, as they are in CSV.
func parquetDecoder(t *Table, kind *thrift.LogicalType) func(parquet.Value) float64 {
	switch logical := kind.Value.(type) {
	case *thrift.DecimalType:
		return func(v parquet.Value) float64 {
			x, _ := strconv.ParseFloat(unscaled(v).String()+"e"+strconv.Itoa(-int(logical.Scale)), 64) // too large gives ±Inf
			return x
		}
	case *thrift.Float16Type:
		return func(v parquet.Value) float64 { return halfFloat(binary.LittleEndian.Uint16(v.ByteArray())) }
	case *thrift.DateType:
		return func(v parquet.Value) float64 {
			return t.cell([]byte(time.Unix(0, 0).UTC().AddDate(0, 0, int(v.Int32())).Format(time.DateOnly)))
		}
	case *thrift.TimestampType:
		unit := logical.Unit.Value.Duration()
		return func(v parquet.Value) float64 {
			return t.cell([]byte(time.Unix(0, v.Int64()*int64(unit)).UTC().Format(time.RFC3339Nano)))
		}
	case *thrift.IntType:
		if !logical.IsSigned {
			return func(v parquet.Value) float64 { return float64(v.Uint64() & (1<<logical.BitWidth - 1)) }
		}
	}
	return func(v parquet.Value) float64 { return physicalCell(t, v) }
}

func physicalCell(t *Table, v parquet.Value) float64 {
	switch v.Kind() {
	case parquet.Double:
		return v.Double()
	case parquet.Float:
		return float64(v.Float())
	case parquet.Int32:
		return float64(v.Int32())
	case parquet.Int64:
		return float64(v.Int64())
	case parquet.Boolean:
		return t.cell([]byte(spellTruth(float64(v.Byte()))))
	}
	return t.cell(trim(v.ByteArray()))
}

// unscaled returns the digits of a decimal, which is an integer or big-endian two's complement.
func unscaled(v parquet.Value) *big.Int {
	switch v.Kind() {
	case parquet.Int32:
		return big.NewInt(int64(v.Int32()))
	case parquet.Int64:
		return big.NewInt(v.Int64())
	}
	data := v.ByteArray()
	n := new(big.Int).SetBytes(data)
	if len(data) > 0 && data[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(data))))
	}
	return n
}
