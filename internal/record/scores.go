package record

import (
	"github.com/tacit/tacit/dataset"
	"github.com/tacit/tacit/result"
)

// Scores is what a model says of some rows. Predictions holds class names, or numbers for regression.
type Scores struct {
	Rows        []string `json:"rows"`
	Predictions any      `json:"predictions"`
	Scores      any      `json:"scores"`
}

// NewScores converts the scores of the rows of d.
func NewScores(d *dataset.Dataset, s *result.Scores) Scores {
	r := Scores{Rows: make([]string, len(s.Values)/s.Outputs), Scores: grouped(s.Values, s.Outputs, s.Outputs)}
	for i := range r.Rows {
		r.Rows[i] = d.RowName(i)
	}
	if r.Predictions = r.Scores; s.Class != nil {
		names := make([]string, len(s.Class))
		for i, class := range s.Class {
			names[i] = d.Classes[class]
		}
		r.Predictions = names
	}
	return r
}
