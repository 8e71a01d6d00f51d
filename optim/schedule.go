package optim

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Schedule varies the step size over a run. It is immutable and safe for concurrent use.
type Schedule interface {
	// Factor returns what the step size is multiplied by at step t, counting from 0.
	Factor(t int) float64
}

// Power is the schedule (t + 1)^(−p).
type Power float64

// The usual schedules.
const (
	Constant    Power = 0
	InverseSqrt Power = 0.5
)

// Factor implements Schedule.
func (p Power) Factor(t int) float64 { return math.Pow(float64(t)+1, -float64(p)) }

// Warmup multiplies another schedule by min(1, (t + 1)/Steps).
type Warmup struct {
	Steps int
	// Schedule is Constant if it is nil.
	Schedule Schedule
}

// Factor implements Schedule.
func (w Warmup) Factor(t int) float64 {
	factor := 1.0
	if w.Schedule != nil {
		factor = w.Schedule.Factor(t)
	}
	if t < w.Steps {
		factor *= float64(t+1) / float64(w.Steps)
	}
	return factor
}

// ScheduleFunc is a Schedule written as a function.
type ScheduleFunc func(t int) float64

// Factor calls f.
func (f ScheduleFunc) Factor(t int) float64 { return f(t) }

// ParseSchedule reads "constant", "inverse-sqrt", or "power:P" for P from 0 to 1. Beyond 1 the
// steps have a finite sum, and training stops short of any limit.
func ParseSchedule(text string) (Schedule, error) {
	switch text {
	case "constant":
		return Constant, nil
	case "inverse-sqrt":
		return InverseSqrt, nil
	}
	if exponent, ok := strings.CutPrefix(text, "power:"); ok {
		if p, err := strconv.ParseFloat(exponent, 64); err == nil && p >= 0 && p <= 1 {
			return Power(p), nil
		}
	}
	return nil, fmt.Errorf("unknown schedule %q; use constant, inverse-sqrt, or power:P with P from 0 to 1", text)
}
