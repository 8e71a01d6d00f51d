package words

import "regexp"

var (
	// formulaStart matches what a spreadsheet would evaluate, also where a locale's semicolon or a
	// line break starts a new cell.
	formulaStart = regexp.MustCompile(`(^|[;\n])([\s\pZ"]*[-+=@＝＋－＠])`)
	signedNumber = regexp.MustCompile(`^[-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)
)

// Cell makes a user's text safe for a cell of CSV: an apostrophe goes before anything that a
// spreadsheet would take for a formula. A number stays as it is.
func Cell(text string) string {
	if signedNumber.MatchString(text) {
		return text
	}
	return formulaStart.ReplaceAllString(Plain(text), "$1'$2")
}
