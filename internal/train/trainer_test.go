package train

import (
	"fmt"
	"slices"
	"testing"

	"github.com/tacit/tacit/loss"
	"github.com/tacit/tacit/model"
)

func TestDescentMatchesPlainLoop(t *testing.T) {
	const steps = 3000
	for _, s := range []shape{{n: 270, d: 5, ones: true}, {n: 13, d: 41}, {n: 13, d: 41, ones: true}, {n: 30, d: 90, fill: 0.1, ones: true}, {n: 9, d: 400, fill: 0.005}} {
		for _, l := range []loss.Loss{loss.Logistic{}, loss.Exponential{}, loss.Squared{}, loss.CrossEntropy{}} {
			c := s.config(model.Linear{}, l)
			want, list := slices.Clone(c.Start), allRows(c.Problem)
			for range steps {
				for j, g := range plainGradient(c.Problem, want, list) {
					want[j] -= c.StepSize * g
				}
			}
			near(t, fmt.Sprint(s, l.Name()), trained(t, c, steps), want, 1e-11)
		}
	}
}
