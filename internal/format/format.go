// Package format parses files into tables.
package format

import "strconv"

// The default limits.
const (
	DefaultMaxRows    = 50_000_000
	DefaultMaxColumns = 20_000_000
	DefaultMaxLine    = 32 << 20
	DefaultMaxSize    = 16 << 30
)

// Names lists the formats.
func Names() []string { return []string{"csv", "libsvm"} }

// Spell writes a number.
func Spell(v float64) string { return strconv.FormatFloat(v, 'g', -1, 64) }
