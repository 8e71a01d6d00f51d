package sweep

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/tacit/tacit/internal/report/page"
	"github.com/tacit/tacit/internal/words"
	"github.com/tacit/tacit/result"
)

// The most rows and troubles that a page lists, which keep it small for any grid.
const (
	mostPageRows     = 300
	mostPageTroubles = 20
)

// page compares the runs.
func (s *Sweep) page(summary *Summary, dir string) *page.Page {
	finished := slices.DeleteFunc(slices.Clone(summary.Rows), func(r Row) bool { return r.Status != Finished })
	p := &page.Page{
		Name: "sweep", Kicker: "tacit sweep · " + filepath.Base(s.Plan.Path),
		Headline: "No run of this sweep has finished.",
		Lead:     fmt.Sprintf("The plan has %s: %s.", words.Count(summary.Total, "run"), summary.Tally()),
		Facts:    []page.Fact{{Value: words.Whole(len(finished)) + " of " + words.Whole(summary.Total), Label: "runs finished"}},
	}
	command := []string{"tacit", "sweep", s.Plan.Path, "--out", dir}
	if !s.Plan.HasSeeds() {
		command = append(command, "--seed", strconv.FormatUint(s.options.Seed, 10))
	}
	repeat := page.Section{Title: "Repeat it", Text: []string{"This command repeats the sweep."}, Commands: []string{page.Command(command...)}}
	if len(finished) > 0 {
		p.Headline = "Every finished run ended with a loss of zero."
	}
	if lead, ok := leadingMeasure(finished); ok {
		ranked := slices.DeleteFunc(slices.Clone(finished), func(r Row) bool { return !lead.known(r) })
		slices.SortStableFunc(ranked, func(a, b Row) int { return cmp.Compare(lead.value(&a), lead.value(&b)) })
		p.Headline = headline(summary.Keys, lead, ranked)
		p.Facts = append(p.Facts, page.Fact{Value: lead.show(lead.value(&ranked[0])), Label: "least " + lead.name},
			page.Fact{Value: lead.show(lead.value(&ranked[len(ranked)-1])), Label: "greatest " + lead.name})
		p.Sections = append(s.Plan.comparison(finished, lead), approach(summary.Keys, ranked, lead))
		repeat.Text = []string{"The first command repeats the sweep. The second gives the full report of the run with the least " + lead.name + "."}
		repeat.Commands = append(repeat.Commands, s.command(s.runs[ranked[0].Run-1]))
	}
	p.Sections = append(p.Sections, summary.listing(), repeat)
	return p
}

// leadingMeasure returns the most telling measure that some run has.
func leadingMeasure(rows []Row) (measure, bool) {
	for _, m := range []measure{validationError, validationLoss, distance, trainingLoss} {
		if slices.ContainsFunc(rows, m.known) {
			return m, true
		}
	}
	return measure{}, false
}

// headline names the first of the ranked runs, and says if others equal it.
func headline(keys []string, lead measure, ranked []Row) string {
	best := &ranked[0]
	name, least := lead.name, lead.show(lead.value(best))
	if lead.column == distance.column {
		if name += " from its limit"; best.Prediction == string(result.NoPrediction) {
			name = lead.name + " from the yardstick"
		}
	}
	ties := slices.IndexFunc(ranked, func(r Row) bool { return lead.value(&r) != lead.value(best) })
	switch {
	case len(ranked) == 1:
		return fmt.Sprintf("The one run to compare ends with a %s of %s.", name, least)
	case ties < 0:
		return fmt.Sprintf("All %s end with the same %s, %s.", words.Count(len(ranked), "run"), lead.name, least)
	case ties > 1:
		return fmt.Sprintf("%s of %s share the least %s, %s.", words.Whole(ties), words.Count(len(ranked), "run"), lead.name, least)
	}
	return fmt.Sprintf("The run with %s ends with the least %s, %s.", describe(keys, best.Cells), name, least)
}

func (s *Summary) listing() page.Section {
	table := s.Table(mostPageRows)
	section := page.Section{Title: "The runs", Notes: s.Troubles(mostPageTroubles), Text: []string{
		"Each run is measured at its end, against the limit predicted for its own recipe. Where no limit is predicted, the L2 limit " +
			"serves as a yardstick. " + resultsFile + ", beside this page, has every run at full precision, with its prediction.",
	}}
	if len(s.Rows) > 0 {
		section.Tables = []page.Table{{Header: table[0], Rows: table[1:]}}
	}
	if len(s.Rows) > mostPageRows {
		section.Tables[0].Caption = fmt.Sprintf("The first %d of %s", mostPageRows, words.Count(len(s.Rows), "run"))
	}
	return section
}

// command returns the command line of one run by itself.
func (s *Sweep) command(r *run) string {
	args := []string{"tacit", "run", r.variant.flags.data}
	for _, given := range r.settings {
		if given.key != "data" {
			args = append(args, "--"+given.key+"="+s.Plan.resolve(given))
		}
	}
	return page.Command(args...)
}
