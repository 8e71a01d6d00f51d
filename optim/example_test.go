package optim_test

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"math"

	"github.com/tacit/tacit"
	"github.com/tacit/tacit/dataset"
	"github.com/tacit/tacit/geometry"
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

// Declare is optional. It states a conjecture, which tacit then solves and measures against.
func (signum) Declare() optim.Declaration {
	return optim.Declaration{Norm: geometry.Lp(math.Inf(1))}
}

// A new optimiser needs a name and a step.
func ExampleOptimizer() {
	options := tacit.RunOptions{Optimizer: signum{beta: 0.9}, StepSize: 0.1, Schedule: optim.InverseSqrt, Steps: 100_000}
	run, err := tacit.Run(context.Background(), dataset.Sample(), options)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(run.Prediction.Basis, run.Prediction.Norm, run.Final.MarginGap < 0.01)
	// Output: empirical inf true
}
