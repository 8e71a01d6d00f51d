package optim

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tacit/tacit/geometry"
	"github.com/tacit/tacit/internal/option"
	"github.com/tacit/tacit/model"
)

// Settings tunes the optimisers that Parse returns. A zero field is unset and takes its default,
// which is PyTorch's for momentum, nesterov, adagrad and adam.
type Settings struct {
	Momentum, Epsilon, Shrinkage *float64
	// Betas is Adam's β₁ and β₂.
	Betas []float64
	// Norm and Normalize ("none", "loss" or "unit") are for steepest.
	Norm      geometry.Norm
	Normalize string
	// NewtonSchulz is for spectral.
	NewtonSchulz int
}

// entry is an optimiser's name, the flags of the settings that it reads, and its constructor.
type entry struct {
	name  string
	flags []string
	build func(Settings) (Optimizer, error)
}

var named = []entry{
	{"gd", nil, always(GD{})},
	{"flow", nil, always(Flow{})},
	{"sgd", nil, always(GD{})},
	{"momentum", []string{"momentum"}, parseMomentum(false)},
	{"nesterov", []string{"momentum"}, parseMomentum(true)},
	{"normalized", nil, always(Steepest{Norm: geometry.Lp(2), Length: OverLoss})},
	{"accelerated", nil, always(Accelerated{})},
	{"adagrad", []string{"epsilon"}, parseAdaGrad},
	{"adam", []string{"betas", "epsilon"}, parseAdam},
	{"sign", nil, always(Steepest{Norm: geometry.Lp(math.Inf(1)), Length: Unit})},
	{"coordinate", []string{"shrinkage"}, parseCoordinate},
	{"steepest", []string{"norm", "normalize"}, parseSteepest},
	{"spectral", []string{"momentum", "newton-schulz", "epsilon"}, parseSpectral},
}

// Names lists what Parse accepts.
func Names() []string {
	names := make([]string, len(named))
	for i, e := range named {
		names[i] = e.name
	}
	return names
}

// Parse returns the optimiser of that name. A setting that it does not use is an error.
// Batches belong to the run, so "sgd" is [GD] and needs a tacit.RunOptions.BatchSize.
func Parse(name string, s Settings) (Optimizer, error) {
	optimizers, err := ParseAll([]string{name}, s)
	if err != nil {
		return nil, err
	}
	return optimizers[0], nil
}

// ParseAll returns several optimisers that share settings. A setting that none uses is an error.
func ParseAll(names []string, s Settings) ([]Optimizer, error) {
	optimizers, unused := make([]Optimizer, len(names)), s.flags()
	for i, name := range names {
		index := slices.Index(Names(), name)
		if index < 0 {
			return nil, fmt.Errorf("unknown optimizer %q; use one of %s", name, strings.Join(Names(), ", "))
		}
		var err error
		if optimizers[i], err = named[index].build(s); err != nil {
			return nil, err
		}
		unused = slices.DeleteFunc(unused, named[index].uses)
	}
	if len(unused) > 0 {
		return nil, &option.UnusedError{Flag: unused[0], Message: fmt.Sprintf("--%s has no effect on %s; leave it out, or use --optimizer %s",
			unused[0], strings.Join(names, " or "), strings.Join(users(unused[0]), " or "))}
	}
	return optimizers, nil
}

func (e entry) uses(flag string) bool { return slices.Contains(e.flags, flag) }

// users lists the optimisers that read a flag.
func users(flag string) (names []string) {
	for _, e := range named {
		if e.uses(flag) {
			names = append(names, e.name)
		}
	}
	return names
}

// flags lists the settings that are set.
func (s Settings) flags() (set []string) {
	for flag, given := range map[string]bool{
		"momentum": s.Momentum != nil, "epsilon": s.Epsilon != nil, "shrinkage": s.Shrinkage != nil,
		"betas": s.Betas != nil, "norm": s.Norm != nil, "normalize": s.Normalize != "",
		"newton-schulz": s.NewtonSchulz != 0,
	} {
		if given {
			set = append(set, flag)
		}
	}
	slices.Sort(set)
	return set
}

func always(o Optimizer) func(Settings) (Optimizer, error) {
	return func(Settings) (Optimizer, error) { return o, nil }
}

// checked refuses settings that are out of range, by starting a run on one parameter.
func checked(o Optimizer) (Optimizer, error) {
	_, err := o.Start(Setup{Params: []float64{0}, Layout: []model.Shape{{Rows: 1, Cols: 1}}, LineSearch: true})
	return o, err
}

func or(setting *float64, unset float64) float64 { return *cmp.Or(setting, &unset) }

func parseMomentum(nesterov bool) func(Settings) (Optimizer, error) {
	return func(s Settings) (Optimizer, error) {
		return checked(Momentum{Beta: or(s.Momentum, 0.9), Nesterov: nesterov})
	}
}

func parseAdaGrad(s Settings) (Optimizer, error) {
	return checked(AdaGrad{Epsilon: or(s.Epsilon, 1e-10)})
}

func parseAdam(s Settings) (Optimizer, error) {
	if s.Betas == nil {
		s.Betas = []float64{0.9, 0.999}
	}
	if len(s.Betas) != 2 {
		return nil, errors.New("--betas takes two numbers; write them as 0.9,0.999")
	}
	return checked(Adam{Beta1: s.Betas[0], Beta2: s.Betas[1], Epsilon: or(s.Epsilon, 1e-8)})
}

func parseCoordinate(s Settings) (Optimizer, error) {
	if s.Shrinkage != nil {
		return checked(Boost{Shrinkage: *s.Shrinkage})
	}
	return Steepest{Norm: geometry.Lp(1), Length: OverLoss}, nil
}

func parseSteepest(s Settings) (Optimizer, error) {
	length, ok := map[string]Length{"none": Plain, "loss": OverLoss, "unit": Unit}[cmp.Or(s.Normalize, "unit")]
	if !ok {
		return nil, fmt.Errorf("unknown --normalize %q; use none, loss or unit", s.Normalize)
	}
	if s.Norm == nil {
		s.Norm = geometry.Lp(2)
	}
	return Steepest{Norm: s.Norm, Length: length}, nil
}

func parseSpectral(s Settings) (Optimizer, error) {
	return checked(Spectral{Momentum: or(s.Momentum, 0), NewtonSchulz: s.NewtonSchulz, Epsilon: or(s.Epsilon, 1e-7)})
}
