package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tacit/tacit/internal/option"
)

// Settings tunes the model that Parse returns. A zero field is unset.
type Settings struct {
	// Rank and Symmetric are for "factorized".
	Rank      int
	Symmetric bool
	// Hidden (one layer of 32 if unset), Activation ("relu" or "tanh") and TrainLayer are for "mlp".
	Hidden     []int
	Activation string
	TrainLayer int
}

const defaultHidden = 32

// named lists the models.
var named = []struct {
	name  string
	build func(Settings) (Model, error)
}{
	{"linear", always(Linear{})},
	{"diagonal", always(Diagonal{})},
	{"product", always(Product{})},
	{"square", always(Square{})},
	{"factorized", func(s Settings) (Model, error) { return Factorized{Rank: s.Rank, Symmetric: s.Symmetric}, nil }},
	{"mlp", parseMLP},
}

func always(m Model) func(Settings) (Model, error) {
	return func(Settings) (Model, error) { return m, nil }
}

func parseMLP(s Settings) (Model, error) {
	activation, ok := map[string]Activation{"relu": ReLU, "tanh": Tanh}[cmp.Or(s.Activation, "relu")]
	if !ok {
		return nil, fmt.Errorf("unknown activation %q; use relu or tanh", s.Activation)
	}
	if len(s.Hidden) == 0 {
		s.Hidden = []int{defaultHidden}
	}
	return MLP{Hidden: slices.Clone(s.Hidden), Activation: activation, TrainLayer: s.TrainLayer}, nil
}

// Names lists what Parse accepts.
func Names() []string {
	names := make([]string, len(named))
	for i, entry := range named {
		names[i] = entry.name
	}
	return names
}

// Parse returns the model of that name. A setting that the model does not use is an error.
func Parse(name string, s Settings) (Model, error) {
	index := slices.Index(Names(), name)
	if index < 0 {
		return nil, fmt.Errorf("unknown model %q; use one of %s", name, strings.Join(Names(), ", "))
	}
	for _, setting := range []struct {
		flag, model string
		set         bool
	}{
		{"rank", "factorized", s.Rank != 0},
		{"symmetric", "factorized", s.Symmetric},
		{"hidden", "mlp", len(s.Hidden) > 0},
		{"activation", "mlp", s.Activation != ""},
		{"train-layer", "mlp", s.TrainLayer != 0},
	} {
		if setting.set && setting.model != name {
			return nil, &option.UnusedError{Flag: setting.flag,
				Message: fmt.Sprintf("the %s model does not use --%s; leave it out, or use --model %s", name, setting.flag, setting.model)}
		}
	}
	return named[index].build(s)
}
