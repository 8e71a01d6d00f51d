// Package words writes numbers, times and users' names as people read them, in the same way on
// the terminal and in reports.
package words

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// Number writes v to four significant digits.
func Number(v float64) string { return Digits(v, 4) }

// Digits writes v to that many significant digits, and "–" for NaN.
func Digits(v float64, digits int) string {
	switch size := math.Abs(v); {
	case math.IsNaN(v):
		return "–"
	case math.IsInf(v, 0):
		return strings.Replace(fmt.Sprint(v), "Inf", "∞", 1)
	case v == 0:
		return "0"
	case size >= 1 && size < 1e6 && math.Log10(size) >= float64(digits-1):
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	text := strconv.FormatFloat(v, 'g', digits, 64)
	if mantissa, exponent, found := strings.Cut(text, "e"); found {
		power, _ := strconv.Atoi(exponent)
		return mantissa + "e" + strconv.Itoa(power)
	}
	return text
}

// Power writes 10^log10, which may lie far outside float64: "250", "3.2e14", "1e1000000", "10^(4e30)".
func Power(log10 float64) string {
	switch size := math.Abs(log10); {
	case log10 >= 3 && log10 < 5.9999:
		return Whole(int(math.Round(math.Pow(10, log10))))
	case math.IsNaN(log10) || math.IsInf(log10, 0) || size < 300:
		return Digits(math.Pow(10, log10), 3)
	case size < 1e9:
		exponent := math.Floor(log10 + 1e-3)
		return Digits(max(1, math.Pow(10, log10-exponent)), 2) + "e" + strconv.Itoa(int(exponent))
	}
	return "10^(" + Digits(log10, 3) + ")"
}

// Percent writes a fraction as a percentage.
func Percent(fraction float64) string { return Digits(100*fraction, 3) + "%" }

// Seconds writes a duration in a unit that suits it.
func Seconds(s float64) string {
	if s < 1 {
		return Digits(1000*s, 2) + " ms"
	}
	return Digits(s, 2) + " s"
}

// Whole writes n with commas between thousands.
func Whole(n int) string {
	text := strconv.Itoa(n)
	for at := len(text) - 3; at > 0 && text[at-1] != '-'; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

// Count writes n with a regular noun: "1 row", "1,200 rows".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Whole(n) + " " + noun
}

// List joins the first few of n items, and says how many are left out.
func List(n, most int, item func(k int) string) string {
	parts := make([]string, min(n, most))
	for k := range parts {
		parts[k] = item(k)
	}
	text := strings.Join(parts, ", ")
	if n > most {
		text += " and " + Whole(n-most) + " more"
	}
	return text
}

// And joins a list as a sentence does: "a, b and c".
func And(items []string) string {
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}

// Norm turns a norm's name into the word that goes before "norm" or "margin": "L2", "L∞", "nuclear".
func Norm(name string) string {
	if name == "inf" {
		return "L∞"
	}
	if _, err := strconv.ParseFloat(name, 64); err == nil {
		return "L" + name
	}
	return name
}

// Name makes a user's text safe for one line of a terminal, and cuts it at 60 characters.
func Name(text string) string {
	const most = 60
	if runes := []rune(text); len(runes) > most {
		text = string(runes[:most-1]) + "…"
	}
	return Plain(strings.ReplaceAll(text, "\n", " "))
}

// Plain replaces the characters that a terminal would obey, such as escapes, but keeps line breaks.
func Plain(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
