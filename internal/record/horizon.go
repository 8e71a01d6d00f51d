package record

import (
	"math"

	"github.com/tacit/tacit/result"
)

// Horizon is the horizon function of a potential. P is a number, "inf" or null.
type Horizon struct {
	Version     int                `json:"version"`
	Potential   string             `json:"potential"`
	Kind        result.HorizonKind `json:"kind"`
	P           any                `json:"p"`
	Description string             `json:"description"`
	Accuracy    Number             `json:"accuracy"`
	Violations  []string           `json:"violations"`
	Proved      bool               `json:"proved"`
	Sampled     []string           `json:"sampled"`
	Report      string             `json:"report,omitempty"`
}

// NewHorizon converts a horizon whose page, if any, is at the path report.
func NewHorizon(h *result.Horizon, report string) Horizon {
	r := Horizon{Version: Version, Potential: h.Potential, Kind: h.Kind, P: Number(h.P), Description: h.Description,
		Accuracy: Number(h.Accuracy), Violations: []string{}, Proved: h.Proved, Sampled: append([]string{}, h.Sampled...), Report: report}
	if math.IsInf(h.P, 1) {
		r.P = "inf"
	}
	for _, v := range h.Violations {
		r.Violations = append(r.Violations, v.String())
	}
	return r
}
