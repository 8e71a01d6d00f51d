package claims

import (
	"strconv"

	"github.com/tacit/tacit/internal/report/figure"
	"github.com/tacit/tacit/internal/report/page"
	"github.com/tacit/tacit/internal/words"
)

// Gallery returns a page with the verdicts and then, for each, its figure and the command that
// redraws it. A single claim gets a page of its own name, so that this command leaves the gallery whole.
func Gallery(results []Result, seed uint64) *page.Page {
	seedText := strconv.FormatUint(seed, 10)
	p := &page.Page{
		Name: "gallery", Kicker: "tacit reproduce · seed " + seedText, Headline: Summary(results),
		Lead: "Each result on implicit bias is tested by an experiment on freshly drawn data, with a mark to meet. " +
			"Its control breaks one assumption, or scores against the wrong answer, and must miss that mark.",
	}
	if len(results) == 1 {
		p.Name = results[0].ID
	} else {
		p.Sections = []page.Section{{Title: "Verdicts", Tables: []page.Table{verdicts(results)}}}
	}
	p.Sections = append(p.Sections, page.Section{Title: "Symbols and measures", Text: []string{
		"σ is the data's top singular value, η the step size, α the size of the start, and ŵ the L2 max-margin vector. " +
			"The growth error is the distance between the unit vectors along w(t) − w(t/10) and along the limit. " +
			"A margin gap is 1 − margin reached / best margin. Of several runs, an experiment reports its worst and a control its best."}})
	for _, r := range results {
		if seed != 0 { // so that no page links to the figure of another seed
			r.Figure.Name += "-seed-" + seedText
		}
		s := r.section()
		s.Commands = []string{words.Command("tacit", "reproduce", r.ID, "--seed", seedText)}
		p.Sections = append(p.Sections, s)
	}
	return p
}

// verdicts has a row for each check, and links to the claims.
func verdicts(results []Result) page.Table {
	table := page.Table{Header: []string{"Claim", "Verdict", "Measure", "Measured", "Mark", "Control"}, Links: map[string]string{}}
	for _, r := range results {
		table.Links[r.ID] = r.anchor()
		id, verdict := r.ID, r.Verdict()
		for k, check := range r.Checks {
			table.Rows = append(table.Rows, append([]string{id, verdict, check.Measure}, r.Cells(k)...))
			id, verdict = "", ""
		}
	}
	return table
}

func (r *Result) anchor() string { return "claim-" + r.ID }

func (r *Result) section() page.Section {
	checks := page.Table{Header: []string{"Measure", "Measured", "Mark", "Control"}}
	for k, check := range r.Checks {
		checks.Rows = append(checks.Rows, append([]string{check.Measure}, r.Cells(k)...))
	}
	drawn := r.Figure
	drawn.Caption = r.Setup + " Control: " + r.Control
	s := page.Section{ID: r.anchor(), Title: r.Statement, Text: []string{r.ID + " (" + r.Source + "): " + r.Verdict() + "."}, Tables: []page.Table{checks}}
	if !drawn.Empty() {
		s.Figures = []figure.Figure{drawn}
	}
	if r.Err != nil {
		s.Notes = []string{"The experiment is void: " + r.Err.Error()}
	}
	return s
}

// Cells writes check k for a table: the value, the mark and the control's value.
func (r *Result) Cells(k int) []string {
	return []string{words.Digits(r.Measured[k], 3), r.Checks[k].Bound(), words.Digits(r.Controlled[k], 3)}
}
