package tacit_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/tacit/tacit"
	"github.com/tacit/tacit/dataset"
	"github.com/tacit/tacit/geometry"
)

func ExampleLimit() {
	x := mat.NewDense(3, 2, []float64{
		1, 0,
		0, -2,
		3, 3,
	})
	data, err := dataset.New(x, []float64{+1, -1, +1})
	if err != nil {
		log.Fatal(err)
	}
	limit, err := tacit.Limit(context.Background(), data, tacit.LimitOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s: weights %.3f, margin %.4f, support rows %v\n", limit.Status, limit.Weights, limit.Margin, limit.Support)
	// Output: optimal: weights [1.000 0.500], margin 0.8944, support rows [0 1]
}

func ExampleRun() {
	run, err := tacit.Run(context.Background(), dataset.Sample(), tacit.RunOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(run.Prediction.Statement)
	fmt.Printf("%s margin %.4f\n", run.Limit.Status, run.Limit.Margin)
	fmt.Printf("within 1e-6 of it at t = 10^%.0f: %t\n", run.Final.Log10T, run.Final.Distance < 1e-6)
	// Output:
	// The weights grow without end, and turn to the largest L2 margin.
	// optimal margin 0.5664
	// within 1e-6 of it at t = 10^1000000: true
}

// Another potential gives another limit: this one, typed as a formula, leads to the L4 margin.
func ExampleRun_mirror() {
	potential, err := geometry.ParsePotential("x^2 + x^4")
	if err != nil {
		log.Fatal(err)
	}
	options := tacit.RunOptions{Potential: potential, Steps: 1000, Log10Until: new(300.0)}
	run, err := tacit.Run(context.Background(), dataset.Sample(), options)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(run.Prediction.Kind, run.Prediction.Norm, run.Limit.Status, run.Final.MarginGap < 1e-3)
	// Output: margin 4 optimal true
}

func ExampleHorizon() {
	for _, formula := range []string{"x*asinh(x) - sqrt(x^2 + 1)", "(1 + x^2)^0.505", "cosh(x)", "x1^2 + x2^4"} {
		potential, err := geometry.ParsePotential(formula)
		if err != nil {
			log.Fatal(err)
		}
		horizon, err := tacit.Horizon(context.Background(), potential)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(horizon.Kind, horizon.P)
	}
	// Output:
	// lp 1
	// lp 1.01
	// lp +Inf
	// degenerate NaN
}
