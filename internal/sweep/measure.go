package sweep

import (
	"math"

	"github.com/tacit/tacit/internal/record"
	"github.com/tacit/tacit/internal/words"
)

// measure is a number that runs are compared by.
type measure struct {
	// column is its name in results.csv, and name is for people.
	column, name string
	of           func(*Row) record.Number
	show         func(float64) string
}

func brief(v float64) string { return words.Digits(v, 3) }

// The measures, and their order in results.csv.
var (
	distance        = measure{"distance", "distance", func(r *Row) record.Number { return r.Distance }, brief}
	marginGap       = measure{"margin_gap", "margin gap", func(r *Row) record.Number { return r.MarginGap }, brief}
	trainingLoss    = measure{"log10_loss", "loss", func(r *Row) record.Number { return r.Log10Loss }, words.Power}
	endTime         = measure{"log10_t", "t", func(r *Row) record.Number { return r.Log10T }, words.Power}
	trainingError   = measure{"error", "errors", func(r *Row) record.Number { return r.Error }, words.Percent}
	validationError = measure{"validation_error", "validation error", func(r *Row) record.Number { return r.ValidationError }, words.Percent}
	validationLoss  = measure{"log10_validation_loss", "validation loss", func(r *Row) record.Number { return r.Log10ValidationLoss }, words.Power}
	sharpness       = measure{"sharpness", "sharpness", func(r *Row) record.Number { return r.Sharpness }, brief}

	measures = []measure{distance, marginGap, trainingLoss, endTime, trainingError, validationError, validationLoss, sharpness}
)

func (m measure) value(r *Row) float64 { return float64(m.of(r)) }

func (m measure) known(r Row) bool { return !math.IsNaN(m.value(&r)) }
