// Package record holds the JSON form of results. Fields may be added to it, but never renamed or
// removed; docs/json.md describes them.
package record

import (
	"encoding/json"
	"io"
	"math"
	"slices"
	"strconv"
)

// Version is the value of the "version" field that opens every object.
const Version = 1

// Write writes v as indented JSON.
func Write(w io.Writer, v any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(v)
}

// Number is a float64 that is null unless it is finite.
type Number float64

// MarshalJSON implements json.Marshaler.
func (n Number) MarshalJSON() ([]byte, error) { return appendNumber(nil, float64(n)), nil }

// UnmarshalJSON reads null as NaN.
func (n *Number) UnmarshalJSON(text []byte) error {
	*n = Number(math.NaN())
	return json.Unmarshal(text, (*float64)(n))
}

func appendNumber(text []byte, v float64) []byte {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return append(text, "null"...)
	}
	return strconv.AppendFloat(text, v+0, 'g', -1, 64) // adding 0 turns −0 into 0
}

// Numbers converts a list. Nil stays nil, which is null.
func Numbers(values []float64) []Number {
	if values == nil {
		return nil
	}
	list := make([]Number, len(values))
	for k, v := range values {
		list[k] = Number(v)
	}
	return list
}

// grouped returns values as a flat list for one output, and otherwise as lists of the given length.
func grouped(values []float64, outputs, length int) any {
	if outputs <= 1 || len(values) == 0 {
		return Numbers(values)
	}
	return slices.Collect(slices.Chunk(Numbers(values), length))
}
