package result

// HorizonKind classifies the limit of a potential's normalised sublevel sets.
type HorizonKind string

// The kinds. Mirror flow has a predicted direction only under HorizonLp and HorizonGauge.
const (
	// HorizonLp means that the limit is the unit ball of an Lp norm.
	HorizonLp HorizonKind = "lp"
	// HorizonGauge means that the limit is another convex body with the origin inside.
	HorizonGauge HorizonKind = "gauge"
	// HorizonDegenerate means that the sets flatten, or leave the origin on their boundary.
	HorizonDegenerate HorizonKind = "degenerate"
	// HorizonUnsupported means that an assumption is violated, or that the limit was not found.
	HorizonUnsupported HorizonKind = "unsupported"
)

// Requirement names something that the theorem of Pesme, Dragomir and Flammarion 2024
// (arXiv:2406.12763) asks of a potential.
type Requirement string

// The requirements.
const (
	DefinedEverywhere Requirement = "defined everywhere"
	Smooth            Requirement = "smooth"
	StrictlyConvex    Requirement = "strictly convex"
	CoerciveGradient  Requirement = "coercive gradient"
	HorizonExists     Requirement = "horizon exists"
	NonDegenerate     Requirement = "non-degenerate horizon"
)

// Violation is an assumption that a potential breaks, or that could not be confirmed.
type Violation struct {
	Requirement Requirement
	// Detail says in words what is wrong, and where.
	Detail string
	// Witness is a point that shows it or, for behaviour at infinity, a direction. It may be nil.
	Witness []float64
}

// String returns the assumption and the detail.
func (v Violation) String() string { return string(v.Requirement) + ": " + v.Detail }

// Horizon describes the horizon function of a potential φ: the gauge of the limit of its sublevel
// sets, each scaled to the same size. Mirror flow maximises the margin in it.
type Horizon struct {
	// Potential is the potential's name.
	Potential string
	Kind      HorizonKind
	// P is the exponent of the Lp norm or of a sign-weighted Lp gauge, and NaN otherwise. It may
	// be +Inf. PError is the estimated error of P before it was rounded, and 0 by theorem.
	P, PError float64
	// Description gives the horizon function in words or symbols.
	Description string
	// Accuracy bounds the relative error in the values of a gauge. It is 0 for an Lp norm.
	Accuracy   float64
	Violations []Violation
	// Proved says that the horizon and the assumptions are known by theorem. Otherwise Sampled
	// lists what was only checked at finitely many points.
	Proved  bool
	Sampled []string
	// Exponents traces the local exponent of a separable potential, whose limit is P.
	Exponents []LocalExponent
	// Outlines holds sublevel sets at rising levels, and Limit their limit, if it was found.
	// Each is the section in the plane of the first two weights.
	Outlines []Outline
	Limit    []Point
}

// LocalExponent is x·h′(x)/h(x) at x = ±10^Log10X, with h measured from its tangent at 0.
type LocalExponent struct {
	Log10X, Positive, Negative float64
}

// Outline is the boundary of the set where φ is at most 10^Log10Level above its tangent at 0,
// scaled so that its largest coordinate is 1.
type Outline struct {
	Log10Level float64
	// Points go once round the origin, anticlockwise; the first is not repeated.
	Points []Point
}

// Point is a point of the plane.
type Point struct{ X, Y float64 }
