package weightfile

import (
	"context"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tacit/tacit/internal/format"
)

// pickles lists the extensions of Python's own files, which only Python can read.
var pickles = []string{".pt", ".pth", ".pkl", ".pickle", ".joblib", ".ckpt"}

// readTable reads a row, a column or a matrix of weights. A header and a first column of text name them.
func readTable(ctx context.Context, r io.Reader, name string) (*Weights, error) {
	if slices.Contains(pickles, strings.ToLower(filepath.Ext(name))) {
		return nil, format.Errorf("this is a Python pickle").Try("save the weights with numpy.save or safetensors")
	}
	t, err := format.Read(ctx, r, name, format.Settings{})
	if err != nil && strings.EqualFold(filepath.Ext(name), ".npz") {
		return nil, format.InFile(name, err).Try("save one array, as in numpy.save(file, numpy.c_[coef, intercept])")
	}
	if err != nil {
		return nil, err
	}
	defer t.Close()
	if t.Sparse != nil || t.Labels != nil {
		return nil, format.Errorf("this is a data set, not weights").Try("give the weights first and the data second")
	}
	l, first := layer{outputs: t.Rows, classes: t.RowNames}, 0
	if names := t.Column(0); t.Cols > 1 && slices.ContainsFunc(names, func(cell float64) bool { return isName(t, cell) }) {
		l.classes, first = nil, 1
		for _, cell := range names {
			l.classes = append(l.classes, t.Text(cell))
		}
	}
	if l.inputs = t.Cols - first; t.Names != nil {
		l.inputNames = t.Names[first:]
	}
	buffer := make([]float64, t.Cols)
	for i := range t.Rows {
		row := t.Row(buffer, i)[first:]
		if j := slices.IndexFunc(row, notFinite); j >= 0 {
			return nil, t.Errorf(i, first+j, "the weight %s is not a finite number", format.Quote(t.Text(row[j]))).Try("correct it")
		}
		l.values = append(l.values, row...)
	}
	return &Weights{layers: []layer{l}}, nil
}

func isName(t *format.Table, cell float64) bool {
	return t.Word(cell) >= 0 && format.KindOf(t.Text(cell)) == format.Plain
}

func notFinite(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }
