package loss

import (
	"fmt"
	"strings"
)

// named lists the losses by their usage. What follows a colon is passed to build.
var named = []struct {
	usage string
	build func(argument string) (Loss, error)
}{
	{"logistic", always(Logistic{})},
	{"exponential", always(Exponential{})},
	{"polynomial:B", parsePolynomial},
	{"squared", always(Squared{})},
	{"cross-entropy", always(CrossEntropy{})},
}

func always(l Loss) func(string) (Loss, error) {
	return func(string) (Loss, error) { return l, nil }
}

// Names lists what Parse accepts.
func Names() []string {
	names := make([]string, len(named))
	for i, entry := range named {
		names[i] = entry.usage
	}
	return names
}

// Parse returns the loss that text names: one of Names, with a positive number for B.
func Parse(text string) (Loss, error) {
	name, argument, given := strings.Cut(text, ":")
	for _, entry := range named {
		if known, _, takes := strings.Cut(entry.usage, ":"); known == name && (takes || !given) {
			return entry.build(argument)
		}
	}
	return nil, fmt.Errorf("unknown loss %q; use one of %s", text, strings.Join(Names(), ", "))
}
