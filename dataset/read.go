package dataset

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"
)

// Open reads the file at path.
func Open(ctx context.Context, path string, o Options) (*Dataset, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, &Error{Err: err}
	}
	return Read(ctx, bytes.NewReader(text), path, o)
}

// Read reads CSV with a header, or LIBSVM.
func Read(_ context.Context, r io.Reader, name string, o Options) (*Dataset, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	text, _ := io.ReadAll(r)
	if z, err := gzip.NewReader(bytes.NewReader(text)); err == nil {
		text, _ = io.ReadAll(z)
	}
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	d := &Dataset{Name: name, Classes: o.Classes}
	var names, labels []string
	if !strings.Contains(lines[0], ":") {
		names, lines = strings.Split(lines[0], ","), lines[1:]
		d.Columns = slices.DeleteFunc(slices.Clone(names[:len(names)-1]), func(s string) bool { return slices.Contains(o.Ignore, s) })
	}
	var all []map[int]float64
	width := len(d.Columns)
	for _, line := range lines {
		row, label := map[int]float64{}, ""
		if cells := strings.Split(line, ","); names != nil {
			label = cells[len(cells)-1]
			for j, cell := range cells[:len(cells)-1] {
				if !slices.Contains(o.Ignore, names[j]) {
					row[len(row)], _ = strconv.ParseFloat(cell, 64)
				}
			}
		} else {
			cells = strings.Fields(line)
			label = cells[0]
			for _, cell := range cells[1:] {
				index, value, _ := strings.Cut(cell, ":")
				j, _ := strconv.Atoi(index)
				row[j-1], _ = strconv.ParseFloat(value, 64)
				width = max(width, j)
			}
		}
		if o.Classes == nil || slices.Contains(o.Classes, label) {
			all, labels = append(all, row), append(labels, label)
		}
	}
	x := mat.NewDense(len(all), width, nil)
	if o.Classes == nil && o.Task != regress && !strings.Contains(strings.Join(labels, ""), ".") {
		if d.Classes = slices.Compact(slices.Sorted(slices.Values(labels))); d.Classes[0] == "+1" {
			slices.Reverse(d.Classes)
		}
	}
	for i, row := range all {
		for j, v := range row {
			x.Set(i, j, v)
		}
		y, _ := strconv.ParseFloat(labels[i], 64)
		if d.Classes != nil {
			y = classValue(slices.Index(d.Classes, labels[i]), len(d.Classes))
		}
		d.Y = append(d.Y, y)
	}
	d.X = x
	return d, exported(d.Validate())
}
