package vertex

import (
	"compress/gzip"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/tacit/tacit/dataset"
	"github.com/tacit/tacit/geometry"
	"github.com/tacit/tacit/internal/kernel"
	"github.com/tacit/tacit/internal/problem"
	"github.com/tacit/tacit/internal/rows"
	"github.com/tacit/tacit/internal/testkit"
)

var norms = []geometry.Lp{1, geometry.Lp(math.Inf(1))}

// planted returns Gaussian rows with the targets X·w, for Gaussian weights of which count are not zero.
func planted(seed uint64, n, d, count int) (data problem.Data, w []float64) {
	random := rand.New(rand.NewPCG(seed, 0))
	x, y, w := kernel.NewMatrix(n, d), make([]float64, n), make([]float64, d)
	for i := range x.Data {
		x.Data[i] = random.NormFloat64()
	}
	for _, j := range random.Perm(d)[:count] {
		w[j] = random.NormFloat64()
	}
	kernel.MulVec(y, x, w)
	return problem.Data{X: rows.Matrix{Store: rows.Dense{Matrix: x}}, Y: y, Outputs: 1}, w
}

// separable returns Gaussian rows labelled by a random hyperplane.
func separable(seed uint64, n, d int) problem.Data {
	data, _ := planted(seed, n, d, d)
	for i, y := range data.Y {
		data.Y[i] = math.Copysign(1, y)
	}
	return data
}

func open(tb testing.TB, options dataset.Options, name ...string) problem.Data {
	tb.Helper()
	set, err := dataset.Open(tb.Context(), testkit.Shared(tb, name...), options)
	if err != nil {
		tb.Fatal(err)
	}
	return problem.Data{X: rows.From(set.X), Y: set.Y, Outputs: set.Outputs()}
}

func fashion(b *testing.B, negative, positive byte) problem.Data {
	read := func(name string, skip int) []byte {
		f, err := os.Open("/usr/share/datasets/fashion-mnist/train-" + name + "-ubyte.gz")
		if err != nil {
			testkit.Missing(b, "Fashion-MNIST")
		}
		z, _ := gzip.NewReader(f)
		all, _ := io.ReadAll(z)
		return all[skip:]
	}
	images := read("images-idx3", 16)
	var x, y []float64
	for i, label := range read("labels-idx1", 8) {
		if label == negative || label == positive {
			for _, pixel := range images[i*784 : (i+1)*784] {
				x = append(x, float64(pixel)/255)
			}
			y = append(y, 2*indicator(label == positive)-1)
		}
	}
	return problem.Data{X: rows.Matrix{Store: rows.Dense{Matrix: kernel.View(len(y), 784, x)}}, Y: y, Outputs: 1}
}

func BenchmarkMargin(b *testing.B) {
	shared := func(file string) func(*testing.B) problem.Data {
		return func(b *testing.B) problem.Data { return open(b, dataset.Options{}, "data", file) }
	}
	for _, workload := range []struct {
		name string
		data func(*testing.B) problem.Data
	}{
		{"sonar", shared("sonar.csv")},
		{"golub", shared("golub.csv")},
		{"digits", shared("digits.csv")},
		{"fashion1v7", func(b *testing.B) problem.Data { return fashion(b, 1, 7) }},
		{"fashion1v8", func(b *testing.B) problem.Data { return fashion(b, 1, 8) }},
		{"tall", func(*testing.B) problem.Data { return separable(1, 20000, 200) }},
		{"wide", func(*testing.B) problem.Data { return separable(1, 500, 20000) }},
	} {
		b.Run(workload.name, func(b *testing.B) {
			data := workload.data(b)
			for _, norm := range norms {
				b.Run(norm.Name(), func(b *testing.B) {
					defer cpu(b)()
					for b.Loop() {
						found := Margin(b.Context(), problem.Margin{Data: data, Free: true, Norm: norm}, problem.Settings{})
						if found.Note != "" {
							b.Fatal(found.Note)
						}
					}
				})
			}
		})
	}
}

func BenchmarkBasisPursuit(b *testing.B) {
	data, _ := planted(1, 500, 5000, 50)
	defer cpu(b)()
	for b.Loop() {
		if found := Interpolation(b.Context(), problem.Interpolation{Data: data, Norm: norms[0]}, problem.Settings{}); found.Note != "" {
			b.Fatal(found.Note)
		}
	}
}
