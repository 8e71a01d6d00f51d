package testkit

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
)

// Record is one right answer from reference.json or flow.json.
type Record struct {
	File, Problem, Norm, Intercept, Status, Kind string
	Classes                                      []string
	Lower, Upper                                 float64
	SeparatedRows                                int `json:"separated_rows"`
	MLE                                          map[string]float64
	Potential, Until                             string
	Weights                                      []float64
}

// Name labels the record's subtest.
func (r Record) Name() string {
	words := append([]string{r.File}, r.Classes...)
	words = append(words, r.Problem, r.Norm, r.Intercept, r.Potential, r.Until)
	return strings.Join(strings.Fields(strings.Join(words, " ")), ",")
}

// Records reads a file of right answers from the reference data.
func Records(tb testing.TB, file string) []Record {
	tb.Helper()
	text, err := os.ReadFile(Shared(tb, "data", file))
	if err != nil {
		tb.Fatal(err)
	}
	var records []Record
	if err := json.Unmarshal(text, &records); err != nil {
		tb.Fatal(err)
	}
	return records
}
