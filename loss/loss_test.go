package loss_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tacit/tacit/loss"
)

// definitions gives each loss of one row as a textbook has it.
var definitions = map[loss.Loss]func(s []float64, y float64) float64{
	loss.Logistic{}:    func(s []float64, y float64) float64 { return math.Log1p(math.Exp(-y * s[0])) },
	loss.Exponential{}: func(s []float64, y float64) float64 { return math.Exp(-y * s[0]) },
	loss.Squared{}:     func(s []float64, y float64) float64 { return (s[0] - y) * (s[0] - y) / 2 },
	loss.Polynomial{B: 1.5}: func(s []float64, y float64) float64 {
		if y*s[0] < 0 {
			return 1 - 0.75*y*s[0]
		}
		return math.Pow(1+y*s[0]/2, -1.5)
	},
	loss.CrossEntropy{}: func(s []float64, y float64) float64 {
		return math.Log(math.Exp(s[0])+math.Exp(s[1])+math.Exp(s[2])) - s[int(y)]
	},
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if got != want && !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func TestLossesAndSlopesMatchTheirDefinitions(t *testing.T) {
	const n, h, shift = 300, 1e-6, 2.5 // more rows than are summed at once
	random := rand.New(rand.NewPCG(1, 2))
	for l, define := range definitions {
		outputs, y := 1, make([]float64, n)
		for i := range y {
			if y[i] = float64(2*random.IntN(2) - 1); l.Traits().Task == loss.ManyClasses {
				outputs, y[i] = 3, float64(random.IntN(3))
			}
		}
		scores := make([]float64, n*outputs)
		for k := range scores {
			scores[k] = 2 * random.NormFloat64()
		}
		slopes, sum := slices.Clone(scores), 0.0
		l.Slopes(slopes, slopes, y, shift)
		for i, row := range slices.Collect(slices.Chunk(scores, outputs)) {
			sum += define(row, y[i])
			for c := range row {
				up, down := slices.Clone(row), slices.Clone(row)
				up[c], down[c] = row[c]+h, row[c]-h
				want := (define(up, y[i]) - define(down, y[i])) / (2 * h)
				near(t, l.Name()+"'s slope", slopes[i*outputs+c]/math.Exp(shift), want, 1e-8*(1+math.Abs(want)))
			}
		}
		near(t, l.Name(), l.Log(scores, y), math.Log(sum), 1e-13)
		near(t, l.Name()+" of no rows", l.Log(nil, nil), math.Inf(-1), 0)
		if scores[4] = math.NaN(); !math.IsNaN(l.Log(scores, y)) {
			t.Errorf("%s hides a NaN", l.Name())
		}
	}
}

func TestLossesBeyondTheRangeOfFloats(t *testing.T) {
	for _, tc := range []struct {
		loss.Loss
		scores, y []float64
		log       float64
		slopes    []float64 // of ln L
	}{
		{loss.Logistic{}, []float64{5000, -5000}, []float64{1, -1}, math.Ln2 - 5000, []float64{-0.5, 0.5}},
		{loss.Logistic{}, []float64{39, 5000}, []float64{1, 1}, -39, []float64{-1, 0}},
		{loss.Logistic{}, []float64{-5000}, []float64{1}, math.Log(5000), []float64{-1.0 / 5000}},
		{loss.Exponential{}, []float64{5000, 0}, []float64{-1, 1}, 5000, []float64{1, 0}},
		{loss.Polynomial{B: 400}, []float64{18}, []float64{1}, -400 * math.Ln10, []float64{-20}},
		{loss.Squared{}, []float64{1e-200}, []float64{0}, -400*math.Ln10 - math.Ln2, []float64{2e200}},
		{loss.Squared{}, []float64{0}, []float64{1e200}, 400*math.Ln10 - math.Ln2, []float64{-2e-200}},
		{loss.CrossEntropy{}, []float64{0, 5000, 0}, []float64{1}, math.Ln2 - 5000, []float64{0.5, -1, 0.5}},
		{loss.CrossEntropy{}, []float64{0, 5000, 0}, []float64{0}, math.Log(5000), []float64{-1.0 / 5000, 1.0 / 5000, 0}},
	} {
		const tolerance = 1e-11 // the rounding of an exponent near 5000
		near(t, tc.Name(), tc.Log(tc.scores, tc.y), tc.log, tolerance)
		slopes := make([]float64, len(tc.scores))
		tc.Slopes(slopes, tc.scores, tc.y, -tc.log)
		for k, want := range tc.slopes {
			near(t, tc.Name()+"'s slope", slopes[k], want, tolerance*math.Abs(want))
		}
	}
}

func TestLogSlopeAndSmoothnessAgreeWithSlopes(t *testing.T) {
	const h = 1e-6
	for _, l := range []loss.Margin{loss.Logistic{}, loss.Exponential{}, loss.Polynomial{B: 1.5}} {
		for _, m := range []float64{-30, -1, 1e-3, 2, 50, 2000} {
			log, rate := l.LogSlope(m)
			slope := []float64{m}
			l.Slopes(slope, slope, []float64{1}, -log)
			near(t, l.Name()+"'s slope over its size", slope[0], -1, 1e-12)
			below, _ := l.LogSlope(m - h)
			above, _ := l.LogSlope(m + h)
			near(t, l.Name()+"'s rate", rate, (below-above)/(2*h), 1e-6)
			if bound := l.Traits().Smoothness; m == 1e-3 && !math.IsInf(bound, 1) {
				near(t, l.Name()+"'s greatest curvature", rate*math.Exp(log), bound, 0.01*bound)
			}
		}
	}
}

func TestParse(t *testing.T) {
	for l := range definitions {
		if got, err := loss.Parse(l.Name()); got != l {
			t.Errorf("Parse(%q) = %v, %v", l.Name(), got, err)
		}
	}
	for text, cure := range map[string]string{
		"hinge": "logistic, exponential", "logistic:2": "use one of", "": "use one of",
		"polynomial": "polynomial:2", "polynomial:0": "polynomial:2", "polynomial:nan": "polynomial:2", "polynomial:inf": "polynomial:2",
	} {
		if _, err := loss.Parse(text); err == nil || !strings.Contains(err.Error(), cure) {
			t.Errorf("Parse(%q) gives %v, want the cure %q", text, err, cure)
		}
	}
}
