package dataset

import (
	"cmp"
	"math"
	"slices"

	"github.com/tacit/tacit/internal/format"
)

// levels is the categories of a column, or the classes of the labels.
type levels struct {
	names []string
	// byName finds a level by its own spelling, and byKey by any other.
	byName, byKey map[string]int
	// The answers given so far: for an early word its level plus 2, and for any other cell its level.
	byWord [earlyWords]int32
	byCell map[uint64]int
}

// earlyWords is how many of a table's words are found without hashing. Common ones are met early.
const earlyWords = 256

// newLevels returns the levels with these names. If verbatim, letter case tells words apart.
func newLevels(names []string, verbatim bool) *levels {
	l := &levels{names: names, byName: map[string]int{}, byKey: map[string]int{}, byCell: map[uint64]int{}}
	for k, name := range slices.Backward(names) {
		if l.byName[name] = k; !verbatim || format.Numeric(name) {
			l.byKey[format.Key(name)] = k
		}
	}
	return l
}

// find returns the level of a cell of t, or −1.
func (l *levels) find(t *format.Table, cell float64) int {
	if word := t.Word(cell); word >= 0 && word < earlyWords {
		if l.byWord[word] == 0 {
			l.byWord[word] = int32(l.findText(t.Words[word]) + 2)
		}
		return int(l.byWord[word] - 2)
	}
	k, known := l.byCell[math.Float64bits(cell)]
	if !known {
		k = l.findText(t.Text(cell))
		l.byCell[math.Float64bits(cell)] = k
	}
	return k
}

func (l *levels) findText(text string) int {
	if k, known := l.byName[text]; known {
		return k
	}
	if k, known := l.byKey[format.Key(text)]; known {
		return k
	}
	return -1
}

// tally counts how often each cell occurs, by its bits.
type tally map[uint64]int

func (c tally) add(cell float64) { c[math.Float64bits(cell)]++ }

// names returns the commonest spelling of each category, in sorted order: by value if all are
// numbers or truth values, and otherwise by code point, as numpy and pandas sort. merged is
// one pair of spellings taken for the same.
func (c tally) names(t *format.Table, verbatim bool) (names, merged []string) {
	type spelling struct {
		text, key string
		value     float64
		count     int
	}
	var all []spelling
	numeric := true
	for bits, count := range c {
		cell := math.Float64frombits(bits)
		text := t.Text(cell)
		all, numeric = append(all, spelling{text, format.Key(text), cell, count}), numeric && finite(cell)
	}
	slices.SortFunc(all, func(a, b spelling) int {
		if numeric {
			return cmp.Compare(a.value, b.value)
		}
		return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(b.count, a.count), cmp.Compare(a.text, b.text))
	})
	for k, s := range all {
		switch {
		case k > 0 && s.text == all[k-1].text: // 0 and −0
		case k > 0 && s.key == all[k-1].key && !verbatim:
			merged = []string{names[len(names)-1], s.text}
		default:
			names = append(names, s.text)
		}
	}
	if !numeric && slices.ContainsFunc(all, func(s spelling) bool { return s.key != "0" && s.key != "1" }) {
		slices.Sort(names)
	}
	return names, merged
}

// findLevels returns the names of the categories among the cells of t that c has counted.
func (b *builder) findLevels(t *format.Table, c tally, where string, verbatim bool) []string {
	names, merged := c.names(t, verbatim)
	if merged != nil {
		b.t.Noticef("%s in %s were taken for the same; --categorical with that column keeps them apart", format.List(merged), where)
	}
	return names
}

// nearlyAllDiffer says whether so many levels among so many rows make an identifier.
func nearlyAllDiffer(levels, rows int) bool { return levels > 2 && 10*levels > 8*rows }
