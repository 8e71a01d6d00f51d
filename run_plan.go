package tacit

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tacit/tacit/geometry"
	"github.com/tacit/tacit/internal/theory"
	"github.com/tacit/tacit/internal/trace"
	"github.com/tacit/tacit/internal/train"
	"github.com/tacit/tacit/internal/words"
	"github.com/tacit/tacit/model"
	"github.com/tacit/tacit/optim"
	"github.com/tacit/tacit/result"
)

// The real steps that are taken unasked. They are counted from the shapes, so that every machine
// takes the same number.
const (
	stepNanoseconds = 1e9
	fewestSteps     = 100
	stepsBeforeFlow = 100_000
	stepsAlone      = 1_000_000
)

// plan chooses the schedule, the step size and the number of steps, and whether the flow follows.
func (r *runner) plan() error {
	f, o := &r.facts, &r.o
	if f.Schedule = o.Schedule; f.Schedule == nil {
		if f.Schedule = optim.Schedule(optim.Constant); o.StepSize == 0 {
			f.Schedule = f.DefaultSchedule()
		}
	}
	if o.Warmup > 0 {
		f.Schedule = optim.Warmup{Steps: o.Warmup, Schedule: f.Schedule}
	}
	if err := r.planTime(); err != nil {
		return err
	}
	if f.StepSize = o.StepSize; f.StepSize == 0 {
		f.StepSize, r.guessed = f.DefaultStep(r.flows)
	}
	if !(f.StepSize > 0) || math.IsInf(f.StepSize, 1) { // the data or the loss at the start is 0 or overflows
		f.StepSize, r.guessed = 1, true
	}
	if r.isFlow() {
		return nil
	}
	config := r.config()
	config.Steps = 0
	_, err := train.New(config) // refuses a recipe before its limit is solved
	return err
}

func (r *runner) planTime() error {
	o, obstacle := &r.o, r.facts.NoFlow()
	if r.isFlow() && o.Steps > 0 && o.Log10Until == nil {
		o.Log10Until = new(math.Log10(float64(o.Steps)))
	}
	r.flows = obstacle == "" && (o.Log10Until != nil || o.Steps == 0 || r.isFlow())
	switch r.steps = max(o.Steps, 0); {
	case r.isFlow():
		if r.steps = 0; obstacle != "" {
			return fmt.Errorf("--optimizer flow does not apply, since %s; use --optimizer gd", obstacle)
		}
	case o.Steps == 0:
		r.steps = r.affordableSteps()
	}
	if o.Log10Until == nil || r.isFlow() {
		return nil
	}
	until := math.Pow(10, *o.Log10Until) * (1 + 1e-12)
	if o.Steps == 0 && (until < float64(r.steps) || obstacle != "" && until < stepsAlone+1) {
		r.steps = int(until)
	}
	if until < float64(r.steps)*(1+1e-9) || obstacle != "" && until < float64(r.steps+1) {
		r.flows = false
	} else if obstacle != "" {
		return fmt.Errorf("--until %s needs a flow, but %s; ask for real steps with --steps", words.Power(*o.Log10Until), obstacle)
	}
	return nil
}

// affordableSteps returns a round number of steps that takes a second or two.
func (r *runner) affordableSteps() int {
	config, most, budget := r.config(), float64(stepsAlone), 2*stepNanoseconds
	if r.flows {
		most, budget = stepsBeforeFlow, stepNanoseconds
	}
	config.Steps = int(most)
	steps := max(fewestSteps, min(most, budget/train.StepCost(config)))
	unit := math.Pow(10, math.Floor(math.Log10(steps)))
	return max(int(math.Floor(steps/unit)*unit), 2*r.o.Warmup)
}

func (r *runner) config() train.Config {
	f := &r.facts
	c := train.Config{Problem: r.problem, Optimizer: f.Optimizer, Schedule: f.Schedule, StepSize: f.StepSize, BatchSize: f.BatchSize,
		Replacement: r.o.Replacement, Mean: f.Mean, Decay: f.Decay, Start: f.Start, Seed: r.o.Seed, Steps: r.steps}
	if f.Potential != nil {
		c.Optimizer = optim.Mirror{Potential: f.Potential}
	}
	return c
}

// aim solves the limits that are known before the run, and says what the checkpoints record.
func (r *runner) aim() {
	f := &r.facts
	claim := theory.Predict(f)
	target, others := r.targets(claim)
	r.recorder = trace.Recorder{Problem: r.problem, Held: r.held, Tracked: r.tracked(target.Limit)}
	r.recorder.Aim(target, others)
	if _, spectral := f.Optimizer.(optim.Spectral); !r.isNetwork() && f.Dims.Outputs == 1 {
		r.recorder.Matrix = f.Dims.Shape
	} else if _, factorized := f.Model.(model.Factorized); factorized || spectral && r.isLinear() {
		r.recorder.Matrix = model.Shape{Rows: f.Dims.Outputs, Cols: f.Dims.Columns}
	}
	if ray := r.overlap(); ray != nil && ray.Offset != nil {
		inside := make([]float64, len(ray.Offset))
		r.recorder.Offset = func(w []float64) float64 {
			ray.Project(inside, w)
			return floats.Distance(inside, ray.Offset, 2)
		}
	}
	if claim.Residual && target.Limit.Status == result.Optimal {
		predicted := oracle{r}.support().Residual(r.ctx, f.FlowFrom(f.Start).Rate, f.StartWeights, r.settings)
		r.recorder.Residual = &trace.Residual{Direction: target.Limit.Weights, Predicted: predicted}
	}
}

// targets solves a claim's limit, and those to show beside it that exist.
func (r *runner) targets(claim *theory.Claim) (target theory.Target, others []theory.Target) {
	if claim.Target != nil {
		target = claim.Target()
	}
	if !r.isNetwork() && r.overlap() != nil {
		return target, nil
	}
	beside := claim.Beside
	if r.o.Compare && !r.isNetwork() {
		beside = append(r.facts.Limits(geometry.Lp(1), geometry.Lp(2), geometry.Lp(math.Inf(1))), beside...)
	}
	for _, solve := range beside {
		other := solve()
		if !slices.ContainsFunc(others, func(t theory.Target) bool { return t.Name == other.Name }) {
			others = append(others, other)
		}
	}
	return target, slices.DeleteFunc(others, func(t theory.Target) bool { return t.Limit.Weights == nil })
}

// tracked picks the rows whose shares are recorded: the support rows, then those nearest the margin.
func (r *runner) tracked(l result.Limit) []int {
	const mostSupport, most = 150, 200
	if r.regression() {
		return nil
	}
	if l.Weights == nil {
		l = result.Limit{}
	}
	list := slices.Clone(l.Support[:min(len(l.Support), mostSupport)])
	margins := make([]float64, len(r.data.Y))
	if l.Weights != nil {
		linear := r.problem
		linear.Model = model.Linear{}
		scores := linear.Scores(l.Weights, r.facts.X)
		for i := range margins {
			margins[i] = trace.Margin(r.problem.Data, scores, i)
		}
	}
	var nearest []int // in rising order of margin
	for i, margin := range margins {
		room := most - len(list)
		if _, isSupport := slices.BinarySearch(l.Support, i); isSupport || len(nearest) == room && margin >= margins[nearest[room-1]] {
			continue
		}
		at, _ := slices.BinarySearchFunc(nearest, margin, func(k int, m float64) int { return cmp.Or(cmp.Compare(margins[k], m), -1) })
		nearest = slices.Insert(nearest, at, i)
		nearest = nearest[:min(len(nearest), room)]
	}
	return append(list, nearest...)
}
