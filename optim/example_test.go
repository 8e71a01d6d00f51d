package optim_test

import (
	"cmp"
	"fmt"
	"log"

	"github.com/tacit/tacit/optim"
)

// signum steps by the sign of a moving average of the gradient.
type signum struct{ beta float64 }

func (signum) Name() string { return "signum" }

func (s signum) Start(run optim.Setup) (optim.Stepper, error) {
	average := make([]float64, len(run.Params))
	return optim.StepFunc(func(w []float64, g optim.Gradient, size float64) {
		scale := g.Scale()
		for j, entry := range g.Vector {
			average[j] = s.beta*average[j] + (1-s.beta)*scale*entry
			w[j] -= size * float64(cmp.Compare(average[j], 0))
		}
	}), nil
}

// A new optimiser needs a name and a step.
func ExampleOptimizer() {
	w := []float64{0, 0}
	stepper, err := signum{beta: 0.9}.Start(optim.Setup{Params: w})
	if err != nil {
		log.Fatal(err)
	}
	stepper.Step(w, optim.Gradient{Vector: []float64{3, -4}}, 0.5)
	stepper.Step(w, optim.Gradient{Vector: []float64{-1, -4}}, 0.5)
	fmt.Println(w)
	// Output: [-1 1]
}
