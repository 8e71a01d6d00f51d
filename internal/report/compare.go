package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tacit/tacit/internal/report/figure"
	"github.com/tacit/tacit/internal/report/page"
	"github.com/tacit/tacit/internal/words"
	"github.com/tacit/tacit/result"
)

// otherIndex returns the position of a named limit among a run's others, or −1.
func otherIndex(r *result.Run, name string) int {
	return slices.IndexFunc(r.Others, func(o result.NamedLimit) bool { return o.Name == name })
}

// from returns how near a checkpoint is to limit k of its run's others.
func from(p *result.Checkpoint, k int) result.Closeness {
	if k < 0 || k >= len(p.Others) {
		return result.Closeness{Distance: math.NaN(), MarginGap: math.NaN()}
	}
	return p.Others[k]
}

// otherLimits lists the further limits of all runs, each name once.
func (s *Study) otherLimits() (limits []result.NamedLimit) {
	for _, r := range s.Runs {
		for _, other := range r.Others {
			if !slices.ContainsFunc(limits, func(o result.NamedLimit) bool { return o.Name == other.Name }) {
				limits = append(limits, other)
			}
		}
	}
	return limits
}

// far is a distance at which being nearest to a limit says little.
const far = 0.5

// standing says, after "is" or "are", where a run ended.
func standing(r *result.Run) string {
	if r.Outcome == result.Diverged {
		return "diverging"
	}
	least, nearest := math.Inf(1), []string{}
	for k, other := range r.Others {
		name := strings.TrimSuffix(other.Name, " limit")
		if d := from(&r.Final, k).Distance; d < least*0.99-1e-12 {
			least, nearest = d, []string{name}
		} else if d <= least*1.01+1e-12 {
			nearest = append(nearest, name)
		}
	}
	switch {
	case len(nearest) > 0 && least > far:
		return "far from every limit"
	case len(nearest) == 1:
		return "nearest the " + nearest[0] + " limit"
	case len(nearest) > 1:
		return "equally near the " + and(nearest) + " limits"
	case r.Final.Distance <= arrived:
		return "within 1% of the " + limitName(r)
	case r.Final.Distance > arrived:
		return words.Digits(r.Final.Distance, 2) + " from the " + limitName(r)
	}
	return "at a loss of " + words.Power(r.Final.Log10Loss)
}

// jointFinding groups the optimisers by where they ended.
func (s *Study) jointFinding() string {
	var places, clauses []string
	there := map[string][]string{}
	for _, r := range s.Runs {
		place := standing(r)
		if there[place] == nil {
			places = append(places, place)
		}
		there[place] = append(there[place], r.Recipe.Optimizer)
	}
	for _, place := range places {
		verb := " is "
		if len(there[place]) > 1 {
			verb = " are "
		}
		clauses = append(clauses, and(there[place])+verb+place)
	}
	return "Where their runs stop, " + strings.Join(clauses, "; ") + "."
}

// comparison sets several runs against the limits that they share.
func (s *Study) comparison() page.Section {
	if s.alone() != nil {
		return page.Section{}
	}
	section := page.Section{Title: "Side by side"}
	table := page.Table{Caption: "Distance at the end, with the margin gap in brackets where there is one", Header: []string{"optimiser", "t"}}
	for _, r := range s.Runs {
		table.Rows = append(table.Rows, []string{r.Recipe.Optimizer, words.Power(r.Final.Log10T)})
	}
	for _, limit := range s.otherLimits() {
		f := s.overTime("distance-"+slug(limit.Name), "Distance to the "+limit.Name, figure.Axis{Label: "distance", Scale: figure.Log},
			func(r *result.Run, p *result.Checkpoint) float64 { return from(p, otherIndex(r, limit.Name)).Distance })
		f.Caption = "An optimiser that heads for this limit keeps falling, and any other levels off." + caveat(limit)
		section.Figures = append(section.Figures, f)
		table.Header = append(table.Header, limit.Name)
		for i, r := range s.Runs {
			near := from(&r.Final, otherIndex(r, limit.Name))
			cell := words.Digits(near.Distance, 3)
			if !math.IsNaN(near.MarginGap) {
				cell += " (" + words.Digits(near.MarginGap, 3) + ")"
			}
			table.Rows[i] = append(table.Rows[i], cell)
		}
	}
	section.Tables = []page.Table{table}
	return section
}

// caveat is a sentence on what weakens a limit as a measure, or nothing.
func caveat(o result.NamedLimit) string {
	switch {
	case o.Limit.Status != result.Optimal:
		return fmt.Sprintf(" The %s is not certified.", o.Name)
	case o.Limit.Unique == result.Tied:
		return fmt.Sprintf(" The %s is one of several equally good solutions, so its distance need not vanish.", o.Name)
	}
	return ""
}

// slug turns a limit's name into part of a file's name.
func slug(name string) string {
	name = strings.NewReplacer(" limit", "", "∞", "inf").Replace(strings.ToLower(name))
	return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }), "-")
}
