package claims

import (
	"strconv"

	"github.com/tacit/tacit/internal/report/figure"
	"github.com/tacit/tacit/internal/report/page"
	"github.com/tacit/tacit/internal/words"
)

// Gallery returns a page with a summary and then, for each result, its figure and the command that redraws it.
func Gallery(results []Result, seed uint64) *page.Page {
	seedText := strconv.FormatUint(seed, 10)
	summary := page.Table{Header: []string{"Claim", "Source", "Verdict"}}
	var sections []page.Section
	for _, r := range results {
		summary.Rows = append(summary.Rows, []string{r.ID, r.Source, r.Verdict()})
		s := r.section()
		s.Commands = []string{page.Command("tacit", "reproduce", r.ID, "--seed", seedText)}
		sections = append(sections, s)
	}
	return &page.Page{
		Name: "gallery", Kicker: "tacit reproduce · seed " + seedText, Headline: Summary(results),
		Lead: "Each result on implicit bias below is an experiment on freshly drawn data, with a mark to meet. Its control breaks one " +
			"assumption, or scores against the wrong answer, and must miss that mark. σ is the data's top singular value and η the step size. " +
			"The growth error is the distance between the unit vectors along w(t) − w(t/10) and along the limit.",
		Sections: append([]page.Section{{Title: "Verdicts", Tables: []page.Table{summary}}}, sections...),
	}
}

func (r *Result) section() page.Section {
	checks := page.Table{Header: []string{"Measure", "Value", "Mark", "Control", "Verdict"}}
	for k, check := range r.Checks {
		checks.Rows = append(checks.Rows, append([]string{check.Measure}, r.Cells(k)...))
	}
	drawn := r.Figure
	drawn.Caption = r.Setup + " Control: " + r.Control
	s := page.Section{Title: r.ID, Text: []string{r.Statement + " (" + r.Source + ")"}, Tables: []page.Table{checks}}
	if !drawn.Empty() {
		s.Figures = []figure.Figure{drawn}
	}
	if r.Err != nil {
		s.Notes = []string{"The experiment is void: " + r.Err.Error()}
	}
	return s
}

// Cells writes check k for a table: the value, the mark, the control's value and, in the first row, the verdict.
func (r *Result) Cells(k int) []string {
	cells := []string{words.Digits(r.Measured[k], 3), r.Checks[k].Bound(), words.Digits(r.Controlled[k], 3), ""}
	if k == 0 {
		cells[3] = r.Verdict()
	}
	return cells
}
