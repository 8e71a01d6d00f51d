package euclid

import (
	"testing"

	"github.com/tacit/tacit/internal/testkit"
	"github.com/tacit/tacit/result"
)

func TestReferenceBracketsAreEnclosed(t *testing.T) {
	for _, record := range testkit.Records(t, "reference.json") {
		if record.Norm != "2" || (record.Problem != "margin" && record.Problem != "multiclass") {
			continue
		}
		t.Run(record.Name(), func(t *testing.T) {
			x, y := open(t, "data", record.File, record.Classes)
			limit := solve(pose(x, y, record.Intercept))
			wantStatus(t, limit, result.Status(record.Status))
			if limit.Status == result.Infeasible {
				return
			}
			if !(limit.Lower <= record.Upper && record.Lower <= limit.Upper && limit.Gap() <= 1e-10) {
				t.Errorf("bracket [%v, %v], reference [%v, %v]", limit.Lower, limit.Upper, record.Lower, record.Upper)
			}
		})
	}
}

func TestFreeInterceptsLowerTheNormOfTenClasses(t *testing.T) {
	const penalized = 1.3574316761117695 // from reference.json
	x, y := open(t, "data", "digits.csv", nil)
	limit := solve(pose(x, y, "free"))
	wantStatus(t, limit, result.Optimal)
	if !(limit.Upper < penalized) || limit.Unique != result.Unique {
		t.Errorf("norm %v, uniqueness %v; want a unique norm below %v", limit.Norm, limit.Unique, penalized)
	}
}
