package words

import "testing"

func TestCellIsNeverAFormula(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "a; @B1": "a;' @B1", "-1+A1": "'-1+A1", "a;=1": "a;'=1", "a\t=1": "a\ufffd=1",
		"-1": "-1", "+2.5e3": "+2.5e3", "a-b": "a-b",
	} {
		if got := Cell(text); got != want {
			t.Errorf("Cell(%q) = %q, want %q", text, got, want)
		}
	}
}
