package sweep

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/tacit/tacit/internal/report/figure"
	"github.com/tacit/tacit/internal/report/page"
)

// The most that a page draws, for the sake of its reader and of its size.
const (
	mostSeries = 6
	mostCurves = 40
	mostKeys   = 4
	mostNames  = 30
	mostValues = 200
)

// comparison draws the runs' ends against each key of the grid that varies.
func (p *Plan) comparison(finished []Row, lead measure) (sections []page.Section) {
	var varied []int
	for j, e := range p.grid {
		if len(e.values) > 1 && (e.key != "seed" || p.size == len(e.values)) {
			varied = append(varied, j)
		}
	}
	drawn := []measure{lead}
	for _, m := range []measure{distance, sharpness, marginGap, trainingLoss} {
		if len(drawn) < 2 && m.column != lead.column && slices.ContainsFunc(finished, m.known) {
			drawn = append(drawn, m)
		}
	}
	for _, j := range varied[:min(len(varied), mostKeys)] {
		by := -1
		if at := slices.IndexFunc(varied, func(k int) bool { return k != j && len(p.grid[k].values) <= mostSeries }); at >= 0 {
			by = varied[at]
		}
		section := page.Section{Title: "What " + p.grid[j].key + " changes"}
		for _, m := range drawn {
			section.Figures = append(section.Figures, p.against(finished, m, j, by))
		}
		sections = append(sections, section)
	}
	return sections
}

// against draws the median of a measure over key j, with a series for each value of key by, if that is not −1.
func (p *Plan) against(rows []Row, m measure, j, by int) figure.Figure {
	groups := map[[2]string][]float64{}
	pooled := false
	for _, r := range rows {
		if m.known(r) {
			group := [2]string{r.Cells[j]}
			if by >= 0 {
				group[1] = r.Cells[by]
			}
			groups[group] = append(groups[group], m.value(&r))
			pooled = pooled || len(groups[group]) > 1
		}
	}
	keyAxis, stops := newKeyAxis(p.grid[j])
	f := figure.Figure{Name: "sweep-" + m.column + "-by-" + p.grid[j].key, Title: fmt.Sprintf("Final %s by %s", m.name, p.grid[j].key),
		Caption: "Each point is one finished run.", X: keyAxis}
	if pooled {
		f.Caption = "Each point is the median of the finished runs that have these values."
	}
	if len(stops) < len(p.grid[j].values) {
		f.Caption += fmt.Sprintf(" Only %d of the key's values are drawn.", len(stops))
	}
	splits := []value{{}}
	if by >= 0 {
		splits = p.grid[by].values
	}
	var all []float64
	for _, split := range splits {
		series := figure.Series{Style: figure.Joined}
		if by >= 0 {
			series.Name = p.grid[by].key + " " + shown(split.text)
		}
		for _, s := range stops {
			series.X, series.Y = append(series.X, s.at), append(series.Y, median(groups[[2]string{s.text, split.text}]))
		}
		if all = append(all, series.Y...); keyAxis.Names != nil {
			series.X, series.Y, series.Style = series.Y, series.X, figure.Points
		}
		f.Series = append(f.Series, series)
	}
	if f.Y = m.axis(all); keyAxis.Names != nil { // names read better down the side
		f.X, f.Y = f.Y, f.X
	}
	return f
}

// stop is a value of a key, with its place on an axis.
type stop struct {
	text string
	at   float64
}

// newKeyAxis places a key's values by size if they are all numbers, and otherwise by name.
func newKeyAxis(e entry) (axis figure.Axis, stops []stop) {
	axis.Label = e.key
	var numbers []float64
	for _, v := range e.values {
		if x, err := strconv.ParseFloat(v.text, 64); err == nil && !math.IsInf(x, 0) && !math.IsNaN(x) {
			stops, numbers = append(stops, stop{v.text, x}), append(numbers, x)
		}
	}
	if len(stops) == len(e.values) && (e.key != "seed" || len(stops) > mostNames) {
		slices.SortFunc(stops, func(a, b stop) int { return cmp.Compare(a.at, b.at) })
		axis.Scale = scaleFor(numbers)
		return axis, spread(stops, mostValues)
	}
	stops = nil
	for k, v := range e.values[:min(len(e.values), mostNames)] {
		stops, axis.Names = append(stops, stop{v.text, float64(k)}), append(axis.Names, shown(v.text))
	}
	return axis, stops
}

// spread returns at most that many items, evenly spaced from the first to the last.
func spread[T any](items []T, most int) []T {
	kept := make([]T, min(len(items), most))
	for k := range kept {
		kept[k] = items[k*(len(items)-1)/max(len(kept)-1, 1)]
	}
	return kept
}

// scaleFor is logarithmic for positive values that span a factor of ten. It passes over NaN.
func scaleFor(values []float64) figure.Scale {
	values = slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	if len(values) > 0 && slices.Min(values) > 0 && slices.Max(values) >= 10*slices.Min(values) {
		return figure.Log
	}
	return figure.Linear
}

func (m measure) axis(values []float64) figure.Axis {
	if m.column == trainingLoss.column || m.column == validationLoss.column {
		return figure.Axis{Label: m.name, Scale: figure.Exponent}
	}
	return figure.Axis{Label: m.name, Scale: scaleFor(values)}
}

func median(values []float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	slices.Sort(values)
	return values[(len(values)-1)/2]/2 + values[len(values)/2]/2
}

// approach draws the ranked runs over time: the first in colour, and some of the rest in grey.
func approach(keys []string, ranked []Row, lead measure) page.Section {
	named := min(len(ranked), mostSeries)
	others := spread(ranked[named:], mostCurves)
	caption := "Each line is one finished run."
	if len(others) > 0 {
		caption = fmt.Sprintf("The %d runs with the least final %s are in colour, and %d others in grey.", named, lead.name, len(others))
	}
	section := page.Section{Title: "The way there"}
	for part, f := range []figure.Figure{
		{Name: "sweep-distance", Title: "Distance from the limit over time", Y: figure.Axis{Label: distance.name, Scale: figure.Log}},
		{Name: "sweep-loss", Title: "Loss over time", Y: trainingLoss.axis(nil)},
	} {
		f.X, f.Caption = figure.Time(), caption
		for k, r := range slices.Concat(others, ranked[:named]) {
			series := figure.Series{Color: figure.Grey, Faint: true}
			if k >= len(others) {
				series = figure.Series{Name: describe(keys, r.Cells), Color: figure.Nth(k - len(others))}
			}
			for _, p := range r.trace {
				series.X, series.Y = append(series.X, float64(p[0])), append(series.Y, float64(p[1+part]))
			}
			f.Series = append(f.Series, series)
		}
		if !f.Empty() {
			section.Figures = append(section.Figures, f)
		}
	}
	return section
}
