package dataset

import (
	"math"
	"slices"

	"github.com/tacit/tacit/internal/format"
)

// maxWholeClasses is the most distinct whole numbers that are taken for classes unasked.
const maxWholeClasses = 20

// openLabels reads the labels that lie apart from the table: in their own file, or beside it in its format.
func (b *builder) openLabels() (err error) {
	t := b.t.Labels
	if b.o.Labels != "" {
		s := b.o.settings()
		s.Format, s.Separator = "", ""
		if t, err = format.Open(b.ctx, b.o.Labels, s); err != nil {
			return err
		}
		defer t.Close()
	}
	if t == nil {
		return nil
	}
	if t == b.t.Labels && t.Cols == 1 && b.o.Label != "" {
		b.t.Noticef("did not use --label, as the file keeps its labels apart from its columns")
	}
	b.labels = &cells{table: t, name: "the label"}
	problem := &builder{t: t}
	switch {
	case t.Cols > 1 && t.Rows > 1 && b.o.Label != "":
		if b.labels.column, err = problem.find("--label", b.o.Label); err != nil {
			return err
		}
	case t.Cols > 1 && t.Rows > 1:
		return problem.errorf("the labels have %d columns", t.Cols).Try("give one label per row, or name their column with --label")
	case t.Cols > 1:
		b.labels.values = slices.Clone(t.Row(make([]float64, t.Cols), 0))
	}
	if b.labels.values == nil {
		b.labels.values = t.Column(b.labels.column)
	}
	if t.Names != nil {
		b.d.Label = t.Names[b.labels.column]
	}
	if n := len(b.labels.values); n != b.t.Rows {
		err := problem.errorf("there are %d labels for the %d rows of %s", n, b.t.Rows, b.t.File)
		if n == b.t.Rows+1 && t.Lines != nil && t.Names == nil {
			return err.Try("give one label per row; if the first is a name, use --header yes")
		}
		return err.Try("give one label per row")
	}
	return nil
}

// labelGaps returns the function that says whether a row's label is missing.
func (b *builder) labelGaps() func(i int) bool {
	if b.labels == nil {
		return func(int) bool { return false }
	}
	m := newMeanings(b.labels.table)
	c := b.labelCensus(m)
	return func(i int) bool { return m.missing(b.labels.values[i], c.texts > 0) }
}

func (b *builder) labelCensus(m meanings) (c census) {
	for _, i := range b.keep {
		if cell := b.labels.values[i]; !finite(cell) {
			c.add(m, i, cell)
		}
	}
	return c
}

func (b *builder) tallyLabels() tally {
	c := tally{}
	for _, i := range b.keep {
		c.add(b.labels.values[i])
	}
	return c
}

// keepClasses keeps the rows of the classes asked for. A row without a label stays, to be reported.
func (b *builder) keepClasses() error {
	b.keep = make([]int, b.t.Rows)
	for i := range b.keep {
		b.keep[i] = i
	}
	wanted := b.o.Classes
	if len(wanted) == 0 && b.coding.Filtered && !b.o.LabelOptional {
		wanted = b.coding.Classes
	}
	if len(wanted) == 0 || b.labels == nil {
		return nil
	}
	t, verbatim := b.labels.table, b.verbatim[b.label]
	classes, found, isMissing, all := newLevels(wanted, verbatim), make([]bool, len(wanted)), b.labelGaps(), b.tallyLabels()
	b.keep = slices.DeleteFunc(b.keep, func(i int) bool {
		k := classes.find(t, b.labels.values[i])
		if k >= 0 {
			found[k] = true
		}
		return k < 0 && !isMissing(i)
	})
	if k := slices.Index(found, false); k >= 0 && (b.fresh || !slices.Contains(found, true)) {
		names, _ := all.names(t, verbatim)
		if slices.ContainsFunc(wanted[:k], func(name string) bool { return format.Key(name) == format.Key(wanted[k]) }) {
			return b.errorf("--classes names %s twice", format.Quote(wanted[k])).Try("the classes are %s", format.List(names))
		}
		return b.errorf("no row has the class %s", format.Quote(wanted[k])).Try("the classes are %s", format.List(names))
	}
	return nil
}

// codeLabels fills in Y.
func (b *builder) codeLabels() error {
	if b.labels == nil {
		return nil
	}
	if b.fresh {
		if err := b.chooseClasses(); err != nil {
			return err
		}
	}
	y, err := b.targets()
	if err == nil {
		b.d.Y = y
		return nil
	}
	if !b.o.LabelOptional || b.fresh {
		return err
	}
	b.t.Noticef("did not use the labels: %v", err.Err)
	return nil
}

func (b *builder) targets() ([]float64, *format.Error) {
	t, names := b.labels.table, b.coding.Classes
	y, m, classes := make([]float64, len(b.keep)), newMeanings(t), newLevels(names, false)
	for k, i := range b.keep {
		cell := b.labels.values[i]
		if len(names) == 0 {
			if !finite(cell) && m.of(cell) < format.False {
				cure := "correct it, since regression needs numbers, or name the right column with --label; for classes, leave out --loss squared and --task regress"
				if b.coding.Entries {
					cure = "correct it, since the rows are read as (row, column, value); if the columns are features of classes, use --task classify"
				}
				return nil, b.labels.errorf(i, "%s in %s is not a number", format.Quote(t.Text(cell)), b.labels.name).Try("%s", cure)
			}
			y[k] = m.number(cell)
			continue
		}
		class := classes.find(t, cell)
		if class < 0 {
			return nil, b.labels.errorf(i, "the class %s is new", format.Quote(t.Text(cell))).Try("the model knows %s", format.List(names))
		}
		y[k] = classValue(class, len(names))
	}
	return y, nil
}

// chooseClasses sets the coding's classes, or leaves them nil for regression.
func (b *builder) chooseClasses() error {
	l, verbatim := b.labels, b.verbatim[b.label]
	values := pick(l.values, b.keep)
	asked := b.o.Task == classify || len(b.o.Classes) > 0 || verbatim
	numeric := firstNonFinite(values) < 0
	if b.o.Task == regress || b.o.Entries || !asked && numeric && slices.ContainsFunc(values, isFraction) {
		return nil
	}
	if !asked && numeric && !fewWholeValues(values) {
		return b.errorf("%s has over %d different whole values, which may be classes or amounts", l.name, maxWholeClasses).
			Try("say which with --task classify or --task regress, or name the right column with --label")
	}
	b.noteRoundedLabels(values)
	counts := b.tallyLabels()
	names := b.findLevels(l.table, counts, l.name, verbatim)
	if len(b.o.Classes) > 0 {
		b.coding.Classes, b.coding.Filtered = slices.Clone(b.o.Classes), true
		return nil
	}
	if c := b.labelCensus(newMeanings(l.table)); !verbatim && c.stray(len(values)) && (len(names) > 2 || c.misspelt > 0) {
		return l.errorf(c.first, "%s in %s is not a number", format.Quote(c.word), l.name).Try("%s", c.cure(b.d.Label))
	}
	if len(names) > maxWholeClasses && nearlyAllDiffer(len(names), len(values)) && !verbatim {
		return b.errorf("the values of %s nearly all differ, so they are not classes", l.name).
			Try("name the right column with --label, or use --task regress for amounts")
	}
	b.coding.Classes = names
	b.noteLoneClass(counts, len(names))
	if !asked && numeric && len(names) > 2 && len(names) == len(values) {
		b.t.Noticef("took each of the %d whole values of %s for a class; if they are amounts, use --task regress", len(names), l.name)
	}
	return nil
}

// noteRoundedLabels points out numbers so long that different ones may have been read as one class.
func (b *builder) noteRoundedLabels(values []float64) {
	if slices.ContainsFunc(values, func(v float64) bool { return finite(v) && math.Abs(v) >= 0x1p53 }) {
		b.t.Noticef("%s has numbers beyond 9e15, whose last digits are lost, so classes may have merged; give them shorter names", b.labels.name)
	}
}

// noteLoneClass points out a label that one row alone has, as a typing slip or a cut line leaves.
func (b *builder) noteLoneClass(counts tally, classes int) {
	if classes <= 2 || len(b.keep) < 3*classes {
		return
	}
	t := b.labels.table
	for _, i := range b.keep {
		if cell := b.labels.values[i]; counts[math.Float64bits(cell)] == 1 && slices.Contains(b.coding.Classes, t.Text(cell)) {
			b.t.Noticef("the class %s has only one row (%s:%d); check that it is no slip and no header", format.Quote(t.Text(cell)), t.File, t.Line(i))
			return
		}
	}
}

func isFraction(v float64) bool { return finite(v) && v != math.Trunc(v) }

// fewWholeValues says whether cells can be taken for classes unasked.
func fewWholeValues(values []float64) bool {
	seen := tally{}
	for _, v := range values {
		if seen.add(v); isFraction(v) || len(seen) > maxWholeClasses {
			return false
		}
	}
	return true
}
