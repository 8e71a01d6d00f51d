package matrix

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tacit/tacit/geometry"
	"github.com/tacit/tacit/internal/kernel"
	"github.com/tacit/tacit/internal/problem"
)

// workingSet is the constraints that a margin is solved on. Constraint i·Outputs + c says that row
// i outscores class c, or for two classes that it is on its own side.
type workingSet struct {
	problem.Margin
	form     shape
	settings problem.Settings
	members  []int   // rising
	present  []bool  // whether a class has rows
	unit     float64 // the size of the weights
}

// priced is a constraint with its margin.
type priced struct {
	index  int
	margin float64
}

func newWorkingSet(p problem.Margin, form shape, seed problem.Candidate, s problem.Settings) *workingSet {
	w := &workingSet{Margin: p, form: form, settings: s, present: make([]bool, p.Outputs)}
	w.unit = geometry.Lp(2).Value(seed.Weights)
	for _, y := range p.Y {
		w.present[w.output(y)] = true
	}
	for k, alpha := range seed.Dual {
		if alpha > 0 {
			w.members = append(w.members, seed.Support[k/p.Outputs]*p.Outputs+k%p.Outputs)
		}
	}
	slices.Sort(w.members)
	w.admit(w.price(seed), len(w.members)/2)
	return w
}

// output returns the run of weights that scores a row with the label y.
func (w *workingSet) output(y float64) int {
	if w.Outputs == 1 {
		return 0
	}
	return int(y)
}

// price returns the constraints outside the set, the smallest margin first. A class without rows
// gives none if its intercept is free to sink.
func (w *workingSet) price(c problem.Candidate) []priced {
	n, d := w.X.Dims()
	scores := kernel.NewMatrix(w.Outputs, n)
	w.X.Spans(w.settings.Pool, func(_, first, end int) {
		for k := range w.Outputs {
			w.X.MulVec(scores.Row(k)[first:end], c.Weights[k*d:(k+1)*d], first)
		}
	})
	intercept := make([]float64, w.Outputs)
	copy(intercept, c.Intercept)
	outside, members := make([]priced, 0, n*w.Outputs), w.members
	for index := range n * w.Outputs {
		i, rival := index/w.Outputs, index%w.Outputs
		own := w.output(w.Y[i])
		switch score := scores.Row(own)[i] + intercept[own]; {
		case len(members) > 0 && members[0] == index:
			members = members[1:]
		case w.Outputs == 1:
			outside = append(outside, priced{index, w.Y[i] * score})
		case rival != own && (w.present[rival] || !w.Free):
			outside = append(outside, priced{index, score - scores.Row(rival)[i] - intercept[rival]})
		}
	}
	return outside
}

// violated reports whether a margin is further below 1 than a point with that gap can explain.
func violated(outside []priced, gap float64) bool {
	return slices.ContainsFunc(outside, func(r priced) bool { return r.margin < 1-gap })
}

// grow adds the constraints nearest to being violated, and reports whether any was.
func (w *workingSet) grow(c problem.Candidate, gap float64) bool {
	outside := w.price(c)
	if !violated(outside, gap) {
		return false
	}
	wrong := 0
	for _, r := range outside {
		if r.margin < 1 {
			wrong++
		}
	}
	w.admit(outside, min(2*wrong, len(w.members)/2))
	return true
}

// admit adds the count smallest margins, and a few more.
func (w *workingSet) admit(outside []priced, count int) {
	const fewest = 48
	slices.SortFunc(outside, func(a, b priced) int { return cmp.Or(cmp.Compare(a.margin, b.margin), a.index-b.index) })
	for _, r := range outside[:min(count+fewest, len(outside))] {
		w.members = append(w.members, r.index)
	}
	slices.Sort(w.members)
}

// subproblem is the program of a working set, on centred rows and in units of the weights.
type subproblem struct {
	program
	set     *workingSet
	members []int
	centre  []float64
	// basis, if it has rows, spans the examples, and the program's columns are coordinates in it.
	basis kernel.Matrix
	// movable lists the outputs whose intercepts are the free variables.
	movable []int
}

func (w *workingSet) gather() (*subproblem, error) {
	var examples []int
	for _, index := range w.members {
		examples = append(examples, index/w.Outputs)
	}
	examples = slices.Compact(examples)
	_, d := w.X.Dims()
	sub := &subproblem{set: w, members: slices.Clone(w.members), centre: make([]float64, d)}
	m := len(w.members)
	sub.program = program{shape: w.form, c: slices.Repeat([]float64{1}, m), pool: w.settings.Pool}
	wide := w.Outputs > 1 && w.form.rows == w.Outputs && d > len(examples)
	if wide {
		sub.cols = len(examples)
	}
	const entries = 1 << 25
	if !sub.affordable(m) || len(examples)*d > entries {
		return nil, errTooLarge
	}
	x := w.X.Gather(examples)
	if w.Free {
		sub.centre = combine(x, slices.Repeat([]float64{1 / float64(x.Rows)}, x.Rows))
	}
	for i := range x.Rows {
		kernel.Axpy(-1, sub.centre, x.Row(i))
		kernel.Scale(w.unit, x.Row(i))
	}
	if wide { // turning the columns changes no singular value
		var ok bool
		if _, _, sub.basis, ok = singular(x, mat.SVDThin); !ok {
			return nil, errStalled
		}
		x = mulABt(x, sub.basis)
	}
	sub.fill(examples, x)
	return sub, nil
}

// fill writes the constraints, given the rows x of their examples.
func (sub *subproblem) fill(examples []int, x kernel.Matrix) {
	w := sub.set
	sub.a = kernel.NewMatrix(len(sub.members), sub.size())
	signs := kernel.NewMatrix(w.Outputs, len(sub.members))
	for k, index := range sub.members {
		at, _ := slices.BinarySearch(examples, index/w.Outputs)
		put := func(output int, sign float64) {
			kernel.Axpy(sign, x.Row(at), sub.a.Row(k)[output*x.Cols:][:x.Cols])
			signs.Row(output)[k] = sign
		}
		if y := w.Y[examples[at]]; w.Outputs == 1 {
			put(0, y)
		} else {
			put(int(y), 1)
			put(index%w.Outputs, -1)
		}
	}
	for output := range w.Outputs {
		if w.Free && largest(signs.Row(output)) > 0 {
			sub.movable = append(sub.movable, output)
		}
	}
	if w.Free && w.Outputs > 1 { // only differences of intercepts matter
		sub.movable = sub.movable[1:]
	}
	sub.f = kernel.NewMatrix(len(sub.movable), len(sub.members))
	for k, output := range sub.movable {
		copy(sub.f.Row(k), signs.Row(output))
	}
}

// candidate returns a solution in the terms of the whole problem.
func (sub *subproblem) candidate(found solution) problem.Candidate {
	w := sub.set
	c := problem.Candidate{Weights: scaled(w.unit, found.w)}
	if sub.basis.Rows > 0 {
		c.Weights = mul(sub.view(c.Weights), sub.basis).Data
	}
	if w.Free {
		c.Intercept = scaled(-1, apply(kernel.View(w.Outputs, len(sub.centre), c.Weights), sub.centre))
		for k, output := range sub.movable {
			c.Intercept[output] += found.z[k]
		}
	}
	for k, index := range sub.members {
		if found.nu[k] == 0 {
			continue
		}
		if i := index / w.Outputs; len(c.Support) == 0 || c.Support[len(c.Support)-1] != i {
			c.Support, c.Dual = append(c.Support, i), append(c.Dual, make([]float64, w.Outputs)...)
		}
		c.Dual[len(c.Dual)-w.Outputs+index%w.Outputs] = found.nu[k]
	}
	return c
}
