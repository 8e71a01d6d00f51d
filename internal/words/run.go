package words

import (
	"fmt"
	"math"
	"strings"

	"github.com/tacit/tacit/result"
)

// LossRises explains a validation loss that rises while the error does not.
const LossRises = "The validation loss rises while the error does not. That is expected: as the weights grow, " +
	"each mistake costs more, though there are no more of them."

// Recipe describes a recipe in one line, without what is at its usual value.
func Recipe(r result.Recipe) string {
	parts := []string{r.Optimizer + " on the " + r.Loss + " loss", r.Model + " model"}
	add := func(unusual bool, text string) {
		if unusual {
			parts = append(parts, text)
		}
	}
	add(r.Intercept != "none", "with a bias")
	add(r.Potential != "l2", "potential "+r.Potential)
	add(r.Model != "linear" && r.InitScale != 0, "start of size "+Number(r.InitScale))
	add(true, "step "+Number(r.StepSize))
	add(r.Schedule != "constant", "schedule "+r.Schedule)
	add(r.BatchSize > 0, "batches of "+Whole(r.BatchSize))
	add(r.Reduction == "mean", "mean over the rows")
	add(r.WeightDecay > 0, "weight decay "+Number(r.WeightDecay))
	return strings.Join(parts, ", ")
}

// Law writes a power of "t" or "ln t": "t^-1.00", "(ln t)^1.00".
func Law(variable string, exponent float64) string {
	if variable != "t" {
		variable = "(ln\u00a0t)"
	}
	return fmt.Sprintf("%s^%.2f", variable, exponent)
}

// Forecast says when training is near its limit, and how that is known.
func Forecast(f *result.Forecast) string {
	what, how := "the limit", "extrapolated"
	if f.Quantity == "margin_gap" {
		what = "the best margin"
	}
	if f.Simulated {
		how = "simulated"
	}
	log10Steps := f.Log10T
	if log10Steps < 3 {
		log10Steps = math.Log10(math.Ceil(math.Pow(10, log10Steps)))
	}
	when := "at about step " + Power(log10Steps)
	if math.IsInf(f.Log10T, -1) {
		when = "from the start"
	}
	return fmt.Sprintf("within %s of %s %s (%s)", Percent(f.Within), what, when, how)
}
