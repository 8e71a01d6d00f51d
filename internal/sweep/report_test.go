package sweep

import (
	"math"
	"slices"
	"testing"

	"github.com/tacit/tacit/internal/record"
)

// invent returns a sweep's summary with the given distance in each row, or a failure for NaN.
func invent(s *Sweep, distances ...float64) *Summary {
	summary := &Summary{Keys: s.Plan.Keys(), Total: len(s.runs)}
	for k, d := range distances {
		row := Row{Run: k + 1, Cells: s.Plan.cells(k), Result: failure(errInternal).Result}
		if !math.IsNaN(d) {
			row.Status, row.Distance, row.Prediction = Finished, record.Number(d), "margin 2"
			for step := range 48 {
				row.trace = append(row.trace, point{record.Number(step), record.Number(d + 1/float64(step+1)), record.Number(-d * float64(step))})
			}
		}
		summary.Rows = append(summary.Rows, row)
	}
	return summary
}

func TestReportComparesMediansOverSeeds(t *testing.T) {
	enter(t)
	s, err := check(t, planHead+"[grid]\nstep-size = [0.2, 0.1]\nseed = [1, 2, 3]", Options{})
	must(t, err)
	failed := math.NaN()
	for want, distances := range map[string][]float64{
		"Of 2 recipes, the one with step-size 0.1 ends with the least median distance from its limit, 0.3.": {0.01, 0.5, 0.6, 0.2, 0.3, 0.9},
		"All 2 recipes end with the same median distance, 0.5.":                                             {0.5, 0.5, 0.5, 0.25, failed, 0.75},
		"The one recipe ends with a distance from its limit of 0.5.":                                        {0.5},
		"No run of this sweep has finished.":                                                                {failed, failed},
	} {
		if got := s.page(invent(s, distances...), "out").Headline; got != want {
			t.Errorf("the headline is %q, want %q", got, want)
		}
	}
	drawn := s.page(invent(s, 0.01, 0.5, 0.6, 0.2, 0.3, 0.9), "out").Sections[0].Figures[0].Series[0]
	if !slices.Equal(drawn.X, []float64{0.1, 0.2}) || !slices.Equal(drawn.Y, []float64{0.3, 0.5}) {
		t.Errorf("the figure has %v against %v", drawn.Y, drawn.X)
	}
}

func TestReportOfALargeGridStaysSmall(t *testing.T) {
	enter(t)
	s, err := check(t, planHead+"[grid]\nstep-size = "+numbers(300)+"warmup = "+numbers(6)+"intercept = ['none', 'free']", Options{})
	must(t, err)
	distances := make([]float64, s.Size())
	for k := range distances {
		distances[k] = 1 / float64(k+1)
	}
	html, err := s.page(invent(s, distances...), "out").HTML()
	if must(t, err); len(html) > 2e6 {
		t.Errorf("the page has %d bytes", len(html))
	}
}

func TestRepeatingCommandTakesNoPathForAFlag(t *testing.T) {
	enter(t)
	write(t, "-train.csv", trainRows)
	s, err := check(t, "data = '-train.csv'", Options{})
	must(t, err)
	if got, want := s.command(s.runs[0]), "tacit run ./-train.csv --seed=0"; got != want {
		t.Errorf("the command is %q, want %q", got, want)
	}
}
