package theory

import (
	"github.com/tacit/tacit/geometry"
	"github.com/tacit/tacit/result"
)

const pesme2024 = "Pesme, Dragomir and Flammarion 2024, arXiv:2406.12763"

// mirrorMargin: mirror flow maximises the margin in the horizon function of its potential.
func mirrorMargin(f *Facts) *Claim {
	if f.Potential == nil || f.regression() {
		return nil
	}
	source := pesme2024
	if is[geometry.Power](f.Potential) {
		source = "Sun, Ahn, Thrampoulidis and Azizan 2022, arXiv:2205.12808"
	}
	h, norm := f.Data.Horizon()
	if norm == nil {
		return theorem(result.MaxMargin, source, "").needs(checked(false, "the potential has a horizon function")).needs(broken(h.Violations)...)
	}
	c := f.marginClaim(source, norm)
	c.Statement = "The weights grow without end, and turn to the largest margin in the potential's horizon function: " + h.Description + "."
	if norm != geometry.Norm(l2) {
		c.Beside = f.Limits(l2)
	}
	const requirements = "the potential is smooth, strictly convex and defined everywhere, with a coercive gradient"
	return c.needs(f.tail(), f.twoClasses(), f.fullBatch(), f.endlessSteps()).
		advise(f.steady(), "--optimizer flow has no step to bound.").needs(plausibleIf(!h.Proved, true, requirements))
}
