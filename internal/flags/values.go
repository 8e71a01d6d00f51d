package flags

import (
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/tacit/tacit/dataset"
)

// word is a flag whose value is a keyword, in any letter case.
type word struct{ value *string }

func (w word) String() string { return *w.value }
func (word) Type() string     { return "string" }

func (w word) Set(text string) error {
	*w.value = strings.ToLower(strings.TrimSpace(text))
	return nil
}

// list is a flag of names that may be repeated or separated by commas, and quoted as in CSV.
type list struct{ values *[]string }

func (l list) String() string { return strings.Join(*l.values, ",") }
func (list) Type() string     { return "names" }

func (l list) Set(text string) error {
	reader := csv.NewReader(strings.NewReader(text))
	reader.LazyQuotes, reader.TrimLeadingSpace = true, true
	names, err := reader.Read()
	if err != nil {
		return errors.New("give names separated by commas")
	}
	*l.values = append(*l.values, names...)
	return nil
}

// shape is a flag of the form RxC.
type shape struct{ value *dataset.Shape }

func (shape) Type() string { return "RxC" }

func (s shape) String() string {
	if *s.value == (dataset.Shape{}) {
		return ""
	}
	return fmt.Sprintf("%dx%d", s.value.Rows, s.value.Cols)
}

func (s shape) Set(text string) error {
	first, second, _ := strings.Cut(strings.ReplaceAll(strings.ToLower(text), "×", "x"), "x")
	r, badRows := strconv.ParseInt(strings.TrimSpace(first), 10, 32)
	c, badCols := strconv.ParseInt(strings.TrimSpace(second), 10, 32)
	if badRows != nil || badCols != nil || min(r, c) < 1 {
		return errors.New("give two positive whole numbers, such as 10x20")
	}
	*s.value = dataset.Shape{Rows: int(r), Cols: int(c)}
	return nil
}

// positive is a flag for a finite number above 0. It stays 0 until it is given.
type positive struct{ value *float64 }

func (positive) Type() string     { return "number" }
func (p positive) String() string { return strconv.FormatFloat(*p.value, 'g', -1, 64) }

func (p positive) Set(text string) (err error) {
	if *p.value, err = strconv.ParseFloat(strings.TrimSpace(text), 64); err != nil || !(*p.value > 0) || math.IsInf(*p.value, 1) {
		return errors.New("give a finite number above 0")
	}
	return nil
}
