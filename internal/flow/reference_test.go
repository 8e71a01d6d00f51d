package flow

import (
	"strconv"
	"strings"
	"testing"

	"github.com/tacit/tacit/internal/testkit"
)

func TestMatchesReferenceIntegrations(t *testing.T) {
	for _, record := range testkit.Records(t, "flow.json") {
		t.Run(record.Name(), func(t *testing.T) {
			until, err := strconv.ParseFloat(strings.TrimPrefix(record.Until, "1e"), 64)
			if err != nil {
				t.Fatal(err)
			}
			// The first time is read between two steps, and the last at the end of one.
			data := reference(t, record.File, record.Classes...)
			for _, times := range [][]float64{{until}, {until, until + 1}} {
				points, _ := path(t, logistic(data, potential(t, record.Potential), times...))
				near(t, "w", points[0], record.Weights, 4e-6) // the promise is 1e-5
			}
		})
	}
}
