package geometry_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/tacit/tacit/geometry"
)

// rounding allows for a few dozen operations on values near 1.
const rounding = 1e-13

func near(got, want, tolerance float64) bool { return math.Abs(got-want) <= tolerance*math.Abs(want) }

// The matrix has orthogonal rows of lengths 5 and 10, which are its singular values.
var (
	matrix = []float64{3, 4, -8, 6}
	norms  = []struct {
		geometry.Norm
		value, dual float64
	}{
		{geometry.Lp(1), 21, 8},
		{geometry.Lp(2), math.Sqrt(125), math.Sqrt(125)},
		{geometry.Lp(3), math.Cbrt(819), math.Pow(3*math.Sqrt(3)+8+16*math.Sqrt2+6*math.Sqrt(6), 2.0/3)},
		{geometry.Lp(math.Inf(1)), 8, 21},
		{geometry.Weighted{1, 2, 4, 3}, math.Sqrt(9 + 64 + 1024 + 324), math.Sqrt(9 + 4 + 4 + 4)},
		{geometry.SignedLp{P: 1, Positive: 1, Negative: 2}, 29, 6},
		{geometry.Nuclear{Rows: 2, Cols: 2}, 15, 10},
		{geometry.Spectral{Rows: 2, Cols: 2}, 10, 15},
	}
)

func TestNormsMatchClosedFormsAtAnyScale(t *testing.T) {
	for _, c := range norms {
		for _, scale := range []float64{0, 1e-200, 1, 1e200} {
			w := floats.ScaleTo(make([]float64, len(matrix)), scale, matrix)
			if value, dual := c.Value(w), c.Dual(w); !near(value, scale*c.value, rounding) || !near(dual, scale*c.dual, rounding) {
				t.Errorf("%s of %v is %v, and its dual %v; want %v times %v and %v", c.Name(), w, value, dual, scale, c.value, c.dual)
			}
		}
	}
}

// Every lower bound of a certificate rests on ⟨g, w⟩ ≤ Dual(g)·Value(w), with equality at Align.
func TestDualIsTheLargestProductOverTheBall(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for _, c := range norms {
		for range 200 {
			g, w := make([]float64, len(matrix)), make([]float64, len(matrix))
			for j := range g {
				g[j], w[j] = float64(random.IntN(5)-2), random.NormFloat64() // small whole numbers give ties and zeros
			}
			best, dual := slices.Clone(g), c.Dual(g)
			size := c.Align(best, best)
			if !near(size, dual, rounding) || !near(floats.Dot(g, best), dual, rounding) || !near(c.Value(best), math.Ceil(min(dual, 1)), rounding) {
				t.Fatalf("%s aligns %v as %v with the size %v; its dual is %v", c.Name(), g, best, size, dual)
			}
			if !(floats.Dot(g, w) <= dual*c.Value(w)*(1+rounding)) {
				t.Fatalf("%s: the product of %v and %v exceeds the bound", c.Name(), g, w)
			}
		}
	}
}

func TestPotentialsAgreeWithTheirDerivatives(t *testing.T) {
	const differences = 1e-7 // the error of a central difference
	central := &fd.Settings{Formula: fd.Central}
	for _, text := range []string{"l2", "p:1.5", "p:3", "p:4", "hyperbolic", "hyperbolic:0.1", "cosh", "entropy"} {
		parsed, err := geometry.ParsePotential(text)
		if err != nil || parsed.Name() != text {
			t.Fatalf("%q gives %v, %v", text, parsed, err)
		}
		p := parsed.(geometry.Separable)
		at := func(method func(dst, w []float64), x float64) float64 {
			dst := []float64{x}
			method(dst, []float64{x})
			return dst[0]
		}
		value := func(x float64) float64 { return p.Value([]float64{x}) }
		for _, x := range []float64{-2.5, -0.3, 0.3, 2.5} {
			if _, restricted := p.(geometry.Restricted); restricted && x < 0 {
				continue
			}
			slope, curvature := at(p.Gradient, x), at(p.Curvature, x)
			bend := fd.Derivative(func(x float64) float64 { return at(p.Gradient, x) }, x, central)
			if !near(slope, fd.Derivative(value, x, central), differences) || !near(curvature, bend, differences) || !near(at(p.Invert, slope), x, rounding) {
				t.Errorf("%s at %v: slope %v, curvature %v, inverse %v", text, x, slope, curvature, at(p.Invert, slope))
			}
			// Far away the definition has digits to spare. Close by it has none, and the quadratic holds.
			const step = 0x1p-30
			for to, want := range map[float64]float64{
				1.1 * x:  value(1.1*x) - value(x) - slope*0.1*x,
				5 * x:    value(5*x) - value(x) - slope*4*x,
				x + step: curvature * (x + step - x) * (x + step - x) / 2,
			} {
				if got := geometry.Divergence(p, []float64{to}, []float64{x}); !near(got, want, differences) {
					t.Errorf("%s from %v to %v: divergence %v, want %v", text, x, to, got, want)
				}
			}
		}
	}
}

func TestParsersRefuseWhatIsNoNormOrPotential(t *testing.T) {
	for _, text := range []string{"", "0.5", "nan", "-inf", "frobenius"} {
		if norm, err := geometry.ParseNorm(text); err == nil {
			t.Errorf("%q gives the norm %v", text, norm)
		}
	}
	for _, text := range []string{"", "p", "p:1", "p:inf", "p:nan", "hyperbolic:0", "cosh:2", "huber", "x^"} {
		if potential, err := geometry.ParsePotential(text); err == nil {
			t.Errorf("%q gives the potential %v", text, potential)
		}
	}
}
