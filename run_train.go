package tacit

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/tacit/tacit/geometry"
	"github.com/tacit/tacit/internal/flow"
	"github.com/tacit/tacit/internal/limit/separate"
	"github.com/tacit/tacit/internal/theory"
	"github.com/tacit/tacit/internal/trace"
	"github.com/tacit/tacit/internal/train"
	"github.com/tacit/tacit/internal/words"
	"github.com/tacit/tacit/loss"
	"github.com/tacit/tacit/model"
	"github.com/tacit/tacit/result"
)

// flowBudget is the work of a flow whose end was not asked for: about two seconds.
const flowBudget = 6e9

// train takes the real steps, and then follows the flow.
func (r *runner) train() error {
	began := time.Now()
	r.run.Outcome = result.Finished
	if r.isFlow() {
		r.recorder.AtStep(0, r.facts.Start)
		r.facts.After = &theory.After{Params: r.facts.Start, LastSwitch: -1, Sharpness: math.NaN()}
	} else if err := r.takeSteps(); err != nil {
		return err
	}
	if r.flows && r.run.Outcome == result.Finished {
		r.handOver()
	}
	first, last := r.recorder.Points[0], *r.recorder.Last()
	r.facts.After.Log10Loss = last.Log10Loss
	r.facts.After.EndedHigher = trace.Rose([]result.Checkpoint{first, last}, first.Log10Loss, r.regression())
	r.run.TrainSeconds += time.Since(began).Seconds()
	return nil
}

// takeSteps trains. A guessed step size that proves too large is cut, ever more sharply, and training starts again.
func (r *runner) takeSteps() error {
	const attempts = 12
	for attempt := 1; ; attempt++ {
		trainer, err := train.New(r.config())
		if err != nil {
			return err
		}
		r.recorder.Truncate(0)
		if r.advance(trainer, r.guessed && attempt < attempts) {
			return nil
		}
		r.facts.StepSize = r.facts.ShorterStep(attempt)
	}
}

// advance takes all the steps, with their checkpoints. On trial it gives up at the first sign of too large a step.
func (r *runner) advance(trainer *train.Trainer, onTrial bool) (accepted bool) {
	after := &theory.After{Sharpness: math.NaN()}
	stride := max(1, int(5e7/train.StepCost(r.config()))) // steps between reports of progress
	stop := train.Reached
	for _, checkpoint := range trace.Steps(r.steps, r.denseFrom(), r.o.Log10At) {
		for stop == train.Reached && trainer.Steps() < checkpoint {
			r.progress("taking steps", float64(trainer.Steps())/float64(r.steps))
			stop = trainer.Advance(r.ctx, min(checkpoint, trainer.Steps()+stride))
		}
		if stop != train.Diverged && (after.Params == nil || trainer.Steps() > after.Steps) {
			after.Steps, after.Params = trainer.Steps(), append(after.Params[:0], trainer.Params()...)
			r.recorder.AtStep(after.Steps, after.Params)
			after.LossRose = r.rose(len(r.recorder.Points))
		}
		if onTrial && (stop == train.Diverged || r.unstable(after.LossRose)) {
			return false
		}
		if stop != train.Reached {
			break
		}
	}
	after.Stepper, after.LastSwitch, after.Diverged = trainer.Stepper(), trainer.LastSwitch(), stop == train.Diverged || r.runaway()
	r.facts.After = after
	switch {
	case after.Diverged:
		r.diverge(trainer.Steps())
	case stop == train.Interrupted:
		r.run.Outcome, r.run.Reason = result.Interrupted, "The run was interrupted after "+words.Count(after.Steps, "step")+"."
	case !r.isLinear():
		after.Sharpness = r.sharpness()
	}
	return true
}

// denseFrom returns the step from which checkpoints are closely spaced. Each reads all the rows, so
// on large data those of the first pass would cost many times its batches.
func (r *runner) denseFrom() int {
	const costly = 1e8 // nanoseconds for a pass
	c := r.config()
	if c.BatchSize == 0 {
		return 0
	}
	if pass := len(r.data.Y) / c.BatchSize; float64(pass)*train.StepCost(c) > costly {
		return pass
	}
	return 0
}

// sharpness measures the end of the steps. That is analysis, so its time is not counted as training.
func (r *runner) sharpness() float64 {
	r.begin("measuring the sharpness")
	began := time.Now()
	top := r.problem.Sharpness(r.ctx, r.facts.After.Params)
	r.run.TrainSeconds -= time.Since(began).Seconds()
	return top
}

// rose reports whether the loss went up over the last n checkpoints.
func (r *runner) rose(n int) bool {
	points := r.recorder.Points
	return trace.Rose(points[max(0, len(points)-n):], points[0].Log10Loss, r.regression())
}

// unstable reports a sign that a guessed step is too large. Batches, momentum and the edge of
// stability raise the loss now and then, so there only a loss far above its start counts.
func (r *runner) unstable(rose bool) bool {
	if f := &r.facts; f.BatchSize == 0 && f.Decay == 0 && !r.isNetwork() && f.Optimizer.Name() == "gd" {
		return rose
	}
	return !(r.recorder.Last().Log10Loss < r.recorder.Points[0].Log10Loss+1)
}

// runaway reports a loss that is not finite, or a regression's that is far above its start and still rising.
func (r *runner) runaway() bool {
	last := r.recorder.Last().Log10Loss
	return math.IsNaN(last) || math.IsInf(last, 1) ||
		r.regression() && !r.facts.ScaleFree() && last > r.recorder.Points[0].Log10Loss+2 && r.rose(2)
}

func (r *runner) diverge(step int) {
	safe, _ := r.facts.DefaultStep(false)
	if !(safe < r.facts.StepSize) {
		safe = r.facts.StepSize / 10
	}
	r.run.Outcome = result.Diverged
	r.run.Reason = fmt.Sprintf("Training diverged at step %s. Try --step-size %s or less.", words.Whole(step), words.Digits(safe, 2))
}

// overlap returns the split of classes that cannot be separated, and otherwise nil.
func (r *runner) overlap() *separate.Limit {
	if r.regression() || r.isNetwork() || r.facts.Data.Margin(geometry.Lp(2)).Limit.Status != result.Infeasible {
		return nil
	}
	ray, _ := oracle{r}.ray() // a failure is reported with the prediction
	return ray
}

// handOver follows the flow from where the steps ended, if it can stand for them there.
func (r *runner) handOver() {
	f, asked := &r.facts, r.o.Log10Until != nil
	after := f.After
	if !f.Settled(!r.rose(4), r.sharpness) {
		r.stopShort("The steps are not yet stable, so the flow cannot stand for them. Take more --steps, or a smaller --step-size.")
		return
	}
	p := r.flowProblem(after.Params, after.Steps)
	until, even := r.flowEnd()
	if !asked {
		p.Budget = flowBudget
	}
	p.Times = trace.Times(r.firstLook(p), until, even, r.o.Log10At)
	before := len(r.recorder.Points)
	end := flow.Run(r.ctx, p, func(log10T float64, w []float64) {
		r.recorder.AtTime(log10T, w)
		r.progress("following the flow", float64(len(r.recorder.Points)-before)/float64(len(p.Times)))
	})
	if !end.Stop.Complete() && end.Weights != nil && end.Log10T > r.recorder.Last().Log10T {
		r.recorder.AtTime(end.Log10T, end.Weights)
	}
	if !asked {
		r.recorder.Truncate(trace.Moving(r.recorder.Points))
	}
	if after.Steps > 0 && len(r.recorder.Points) > before {
		r.run.Log10Handover = p.From
	}
	ended := "The flow " + end.Stop.String() + " at t = " + words.Power(r.recorder.Last().Log10T) + "."
	switch {
	case end.Stop == flow.Interrupted:
		r.run.Outcome, r.run.Reason = result.Interrupted, ended
	case end.Stop == flow.BudgetSpent:
		r.note("The flow was stopped at t = " + words.Power(end.Log10T) + " to keep the run short; --until takes it further.")
	case !end.Stop.Complete():
		r.stopShort(ended)
	}
}

// stopShort ends the run early. That is a failure only if a later time was asked for.
func (r *runner) stopShort(reason string) {
	if r.o.Log10Until == nil {
		r.note(reason)
		return
	}
	r.run.Outcome, r.run.Reason = result.Short, reason
}

// flowProblem returns the flow that goes on from the parameters after a number of steps, without its times.
func (r *runner) flowProblem(params []float64, steps int) flow.Problem {
	own := r.facts.FlowFrom(params)
	p := flow.Problem{Data: r.problem.Data, Loss: r.facts.Loss, Potential: own.Potential, Rate: own.Rate, Decay: own.Decay,
		Start: r.problem.Weights(params), From: math.Log10(float64(steps)), Pool: r.settings.Pool}
	if ray := r.overlap(); ray != nil {
		p.Overlap = slices.Clone(ray.Overlap)
	}
	return p
}

// flowEnd returns the time at which the flow ends, and that up to which checkpoints are evenly spaced.
func (r *runner) flowEnd() (until, even float64) {
	_, positive := r.facts.Model.(model.Square)
	_, restricted := r.facts.Potential.(geometry.Restricted)
	switch ray := r.overlap(); {
	case r.regression() || r.facts.Decay > 0 || ray != nil && ray.Direction == nil:
		until, even = 100, 20
	case r.facts.Loss.Traits().Tail != loss.ExponentialTail || positive || restricted:
		until, even = 30, 8
	case r.facts.Potential == geometry.Potential(geometry.Cosh{}):
		until, even = 300, 8
	default:
		until, even = 1e6, 8
	}
	if r.o.Log10Until != nil {
		until = *r.o.Log10Until
	}
	return until, even
}

// firstLook returns the time after which checkpoints begin: the hand-over, or from t = 0 a time at
// which gradient flow has barely moved.
func (r *runner) firstLook(p flow.Problem) float64 {
	if !math.IsInf(p.From, -1) {
		return p.From
	}
	longest := r.facts.Data.LongestRow(2)
	return max(-30, min(-1, -math.Log10(p.Rate*longest*longest*float64(len(r.data.Y)))))
}
