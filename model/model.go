// Package model holds the models that training fits: a linear predictor, ways of writing one as
// a product of factors, and a small network.
package model

import (
	"math"
	"math/rand/v2"

	"github.com/tacit/tacit/geometry"
)

// Model says what the parameters are and where they start. It is immutable and safe for
// concurrent use. Every Model but MLP is also a Parametrization.
type Model interface {
	// Name is the text that selects the model.
	Name() string
	// Layout lists the matrices that make up the parameters, each in row-major order, one after
	// another. It returns an error if the model does not suit such data.
	Layout(data Dims) ([]Shape, error)
	// Start returns new starting parameters. Layout must have accepted the data.
	Start(data Dims, init Init) []float64
}

// Parametrization is a model whose scores are linear in the data: ⟨w, x⟩ for weights w that are
// a smooth function of the parameters θ. The weights are Outputs runs of Columns entries.
// Its methods are called at every step, so they should not allocate.
type Parametrization interface {
	Model
	// Weights writes w(θ) to dst.
	Weights(dst, params []float64, data Dims)
	// PullBack writes to dst the gradient in θ of ⟨gradient, w(θ)⟩.
	PullBack(dst, gradient, params []float64, data Dims)
}

// Mirrored is a parametrisation whose gradient flow moves the weights by a mirror flow.
type Mirrored interface {
	Parametrization
	// Flow returns φ and the rate for which the flow dθ/dt = −∇L through these parameters is
	// d∇φ(w)/dt = −rate·∇L(w).
	Flow(params []float64) (potential geometry.Potential, rate float64)
	// Drift measures how far φ differs between two sets of parameters, as the largest absolute
	// log-ratio of a quantity that the flow conserves. Real steps change it, large ones most.
	Drift(from, to []float64) float64
}

// Dims is what a model knows of the data.
type Dims struct {
	// Columns counts a row's entries, the intercept's 1 included.
	Columns int
	// Outputs is the number of classes if there are more than two, and otherwise 1.
	Outputs int
	// Intercept says that a row's last entry is the constant 1.
	Intercept bool
	// Shape is set when a row, the intercept aside, is a matrix in row-major order.
	Shape Shape
}

// Shape is the size of a matrix. The zero value means that there is none.
type Shape struct {
	Rows int `json:"rows"`
	Cols int `json:"cols"`
}

// Init chooses a start.
type Init struct {
	// Scale is the size α of the start.
	Scale float64
	// Random asks for a random start from a model that also has a fixed one.
	Random bool
	Seed   uint64
}

// Size returns the number of parameters in a layout.
func Size(layout []Shape) int {
	size := 0
	for _, shape := range layout {
		size += shape.Rows * shape.Cols
	}
	return size
}

// weights returns the number of weights of a linear predictor.
func (d Dims) weights() int { return d.Outputs * d.Columns }

// matrices lays out the weights: the data's Shape and then the intercept, or classes × columns.
func (d Dims) matrices() []Shape {
	switch {
	case d.Outputs > 1 || d.Shape == Shape{}:
		return []Shape{{Rows: d.Outputs, Cols: d.Columns}}
	case d.Intercept:
		return []Shape{d.Shape, {Rows: 1, Cols: 1}}
	}
	return []Shape{d.Shape}
}

// normal returns a function that fills a slice with normal numbers of variance Scale²/fanIn.
func (init Init) normal() func(dst []float64, fanIn int) {
	const stream = 0x7374617274 // "start": no other use of the seed draws the same numbers
	random := rand.New(rand.NewPCG(init.Seed, stream))
	return func(dst []float64, fanIn int) {
		deviation := init.Scale / math.Sqrt(float64(fanIn))
		for j := range dst {
			dst[j] = deviation * random.NormFloat64()
		}
	}
}
