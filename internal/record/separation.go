package record

import "github.com/tacit/tacit/result"

// Separation is the verdict on a logistic regression. Its maps are keyed by the coefficients' names.
// Kind and SeparatedRows are nil if it was interrupted before they were known.
type Separation struct {
	Kind          *result.SeparationKind `json:"kind"`
	Certified     bool                   `json:"certified"`
	SeparatedRows *int                   `json:"separated_rows"`
	Separated     []int                  `json:"separated"`
	// Coefficients holds a Number for a finite coefficient, and otherwise its result.Fate.
	Coefficients   map[string]any      `json:"coefficients"`
	StandardErrors map[string]Number   `json:"standard_errors"`
	Aliased        map[string][]string `json:"aliased"`
	PureLevels     []PureLevel         `json:"pure_levels"`
	Firth          *Firth              `json:"firth"`
	Note           string              `json:"note,omitempty"`
	Seconds        Seconds             `json:"seconds"`
}

// PureLevel is a level that is seen with one class only.
type PureLevel struct {
	Column string `json:"column"`
	Level  string `json:"level"`
	Class  string `json:"class"`
	Rows   int    `json:"rows"`
}

// Firth holds the bias-reduced estimates.
type Firth struct {
	Coefficients   map[string]Number `json:"coefficients"`
	StandardErrors map[string]Number `json:"standard_errors"`
}

// NewSeparation converts a verdict whose data took that many seconds to read.
func NewSeparation(s *result.Separation, firth bool, read float64) *Separation {
	r := &Separation{
		Certified: s.Certified, Separated: append([]int{}, s.Separated...),
		Coefficients: map[string]any{}, StandardErrors: map[string]Number{}, Aliased: map[string][]string{},
		PureLevels: []PureLevel{}, Note: s.Note, Seconds: Seconds{Read: read, Solve: s.Seconds},
	}
	if s.Kind != "" {
		r.Kind, r.SeparatedRows = new(s.Kind), new(len(s.Separated))
	}
	if firth {
		r.Firth = &Firth{map[string]Number{}, map[string]Number{}}
	}
	for _, c := range s.Coefficients {
		r.Coefficients[c.Name], r.StandardErrors[c.Name] = c.Fate, Number(c.StandardError)
		if c.Fate == result.Finite {
			r.Coefficients[c.Name] = Number(c.Value)
		}
		if c.Aliased {
			r.Aliased[c.Name] = make([]string, len(c.AliasOf))
			for k, j := range c.AliasOf {
				r.Aliased[c.Name][k] = s.Coefficients[j].Name
			}
		}
		if firth {
			r.Firth.Coefficients[c.Name], r.Firth.StandardErrors[c.Name] = Number(c.Firth.Value), Number(c.Firth.StandardError)
		}
	}
	for _, level := range s.PureLevels {
		r.PureLevels = append(r.PureLevels, PureLevel(level))
	}
	return r
}
