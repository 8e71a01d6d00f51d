package words

import "testing"

func TestCommandQuotesForAShell(t *testing.T) {
	got := Command("tacit", "--step-size=0.5", "my data.csv", "$(date)", "it's", "", "x^2")
	if want := `tacit --step-size=0.5 'my data.csv' '$(date)' 'it'\''s' '' 'x^2'`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
