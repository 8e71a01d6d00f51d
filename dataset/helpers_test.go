package dataset_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/tacit/tacit/dataset"
)

// The table that the fixtures hold, as numpy, pandas, scikit-learn and R wrote it.
var (
	fixtureX = [][]float64{{1.5, 0, 1200}, {-2.25, 3, 0}, {0.125, -4, 7}, {0, 0, 0}, {6, 0.5, -1024}}
	fixtureY = []float64{1, -1, 1, -1, 1}
)

func fixture(name string) string { return filepath.Join("testdata", name) }

func open(t *testing.T, path string, o dataset.Options) *dataset.Dataset {
	t.Helper()
	d, err := dataset.Open(t.Context(), path, o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { d.Close() })
	return d
}

// read parses text as standard input is parsed, without a hint at its format.
func read(t *testing.T, text string, o dataset.Options) *dataset.Dataset {
	t.Helper()
	d, err := dataset.Read(t.Context(), strings.NewReader(text), "in", o)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func save(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func load(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func rowsOf(x mat.Matrix) (all [][]float64) {
	n, _ := x.Dims()
	for i := range n {
		all = append(all, mat.Row(nil, i, x))
	}
	return all
}

func expectTable(t *testing.T, d *dataset.Dataset, x [][]float64, y []float64) {
	t.Helper()
	if got := rowsOf(d.X); !slices.EqualFunc(got, x, slices.Equal) || !slices.Equal(d.Y, y) {
		t.Errorf("X = %v, Y = %v; want %v, %v", got, d.Y, x, y)
	}
}

func expectNames(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s = %q, want %q", what, got, want)
	}
}

func expectNotice(t *testing.T, d *dataset.Dataset, part string) {
	t.Helper()
	if !strings.Contains(strings.Join(d.Notices, "\n"), part) {
		t.Errorf("no notice says %q: %q", part, d.Notices)
	}
}

// expectError checks that err is an *Error whose text has all the parts.
func expectError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if _, ok := errors.AsType[*dataset.Error](err); !ok {
		t.Fatalf("error = %v, want a *dataset.Error with %q", err, parts)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("%q does not say %q", err, part)
		}
	}
}
