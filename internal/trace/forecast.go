package trace

import (
	"math"
	"slices"

	"github.com/tacit/tacit/internal/theory"
	"github.com/tacit/tacit/result"
)

// within is the nearness that a forecast is about.
const within = 0.01

// flat is the measured exponent above which a curve counts as a plateau. Continuing one would
// multiply the fit's error without bound.
const flat = -0.25

// Forecast says when training comes within 1% of the target and stays there. It is nil if the run
// neither got there nor was clearly approaching.
func Forecast(points []result.Checkpoint, target theory.Target, rates []result.Rate) *result.Forecast {
	f := &result.Forecast{Quantity: "distance", Within: within}
	value := func(k int) float64 { return points[k].Distance }
	if target.Norm != nil && target.Limit.Unique == result.Tied {
		f.Quantity, value = "margin_gap", func(k int) float64 { return points[k].MarginGap }
	}
	last := len(points) - 1
	first := last + 1
	for first > 0 && value(first-1) <= within {
		first--
	}
	switch {
	case first <= last:
		f.Simulated, f.Log10T = true, points[first].Log10T
		if first > 1 && value(first-1) > within && value(first) > 0 {
			part := math.Log(value(first-1)/within) / math.Log(value(first-1)/value(first))
			f.Log10T = points[first-1].Log10T + part*(f.Log10T-points[first-1].Log10T)
		}
	case last < 2:
		return nil
	case target.Point:
		f.Log10T = geometricArrival(points[last-1].Log10T, value(last-1), points[last].Log10T, value(last))
	default:
		f.Log10T = powerArrival(points[last].Log10T, value(last), f.Quantity, rates)
	}
	if math.IsNaN(f.Log10T) {
		return nil
	}
	return f
}

// geometricArrival continues a fall by a fixed factor in each step.
func geometricArrival(log10Before, before, log10Now, now float64) float64 {
	if !(math.Log10(now/before)/(log10Now-log10Before) <= flat) {
		return math.NaN()
	}
	elapsed := 1 - math.Pow(10, log10Before-log10Now)
	return log10Now + math.Log10(1+elapsed*math.Log(now/within)/math.Log(before/now))
}

// powerArrival continues the quantity's law from the last point: the theory's if there is one.
func powerArrival(log10Now, now float64, quantity string, rates []result.Rate) float64 {
	k := slices.IndexFunc(rates, func(r result.Rate) bool { return r.Quantity == quantity })
	if k < 0 {
		return math.NaN()
	}
	exponent := rates[k].Theory
	if math.IsNaN(exponent) && rates[k].Measured <= flat {
		exponent = rates[k].Measured
	}
	if !(exponent < 0) {
		return math.NaN()
	}
	growth := math.Log10(within/now) / exponent
	if rates[k].Variable == LogTime {
		return log10Now * math.Pow(10, growth)
	}
	return log10Now + growth
}
