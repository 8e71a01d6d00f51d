package cli_test

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tacit/tacit/internal/testkit"
)

// TestCases runs the command lines that stand for faults reported of other tools.
func TestCases(t *testing.T) {
	path := testkit.Shared(t, "cases", "cases.json")
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var cases []struct {
		Name   string
		Args   []string
		Exit   int
		Expect map[string]any
		Stderr []string `json:"stderr_contains"`
	}
	if err := json.Unmarshal(text, &cases); err != nil {
		t.Fatal(err)
	}
	t.Chdir(filepath.Dir(path))
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			stdout, stderr := execute(t, c.Exit, c.Args...)
			for _, word := range c.Stderr {
				if !strings.Contains(stderr, word) {
					t.Errorf("stderr lacks %q: %s", word, stderr)
				}
			}
			if len(c.Expect) > 0 && !includes(decode(t, stdout), c.Expect) {
				t.Errorf("got %s\nwant %v", stdout, c.Expect)
			}
		})
	}
}

func decode(t *testing.T, text string) (object map[string]any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &object); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return object
}

// includes reports whether got has every field of want, with numbers equal to the default tolerance.
func includes(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		object, _ := got.(map[string]any)
		for key, value := range want {
			if !includes(object[key], value) {
				return false
			}
		}
		return true
	case []any:
		list, _ := got.([]any)
		for k := range want {
			if len(list) != len(want) || !includes(list[k], want[k]) {
				return false
			}
		}
		return true
	case float64:
		number, ok := got.(float64)
		return ok && math.Abs(number-want) <= 1e-7*math.Abs(want)
	}
	return got == want
}
