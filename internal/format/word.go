package format

import (
	"strings"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// Kind is what a word means in a table.
type Kind int

// The kinds of word.
const (
	// Plain is text.
	Plain Kind = iota
	// Missing stands for no value, or for one that is not finite.
	Missing
	// Blank is missing among numbers, but a category among text: "none", "-".
	Blank
	// False and True are the values of a logical column.
	False
	True
)

var kinds = map[string]Kind{
	"": Missing, "na": Missing, "n/a": Missing, "<na>": Missing, "nan": Missing, "-nan": Missing, "nat": Missing,
	"null": Missing, `\n`: Missing, "?": Missing, "#n/a": Missing, "#nv": Missing, "#div/0!": Missing,
	"#value!": Missing, "#num!": Missing, "#ref!": Missing, "#name?": Missing, "#null!": Missing,
	"inf": Missing, "+inf": Missing, "-inf": Missing, "infinity": Missing, "+infinity": Missing, "-infinity": Missing,
	"none": Blank, "-": Blank, "--": Blank, "–": Blank, "—": Blank, ".": Blank, "n.a.": Blank, "missing": Blank,
	"false": False, "falsch": False, "faux": False, "falso": False, "onwaar": False,
	"true": True, "wahr": True, "vrai": True, "verdadero": True, "verdadeiro": True, "vero": True, "waar": True,
}

// KindOf returns the meaning of a word, in any letter case.
func KindOf(word string) Kind { return kinds[Fold(word)] }

// Fold returns a form of text that ignores letter case and width, spacing and how accents are composed.
func Fold(text string) string {
	return strings.ToLower(norm.NFC.String(width.Fold.String(strings.Join(strings.Fields(text), " "))))
}

// isText says whether a cell holds something other than a number, a truth value or no value.
func isText(cell string) bool { return !Numeric(cell) && KindOf(cell) == Plain }

// isValue says whether a cell holds a number or a truth value.
func isValue(cell string) bool { return Numeric(cell) || KindOf(cell) >= False }

// Key is the same for all spellings of a category: 1, 1.0, +1 and TRUE, or "Yes." and "yes".
func Key(text string) string {
	if v, ok := PlainNumber([]byte(text), '.'); ok {
		return Spell(v)
	}
	switch KindOf(text) {
	case False:
		return "0"
	case True:
		return "1"
	}
	return strings.TrimSuffix(Fold(text), ".")
}
