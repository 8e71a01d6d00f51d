package tacit_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/tacit/tacit"
	"github.com/tacit/tacit/dataset"
	"github.com/tacit/tacit/result"
)

func ExampleAudit() {
	// Both signed rows are (2, 1), so the L1, L2 and L∞ limits point along (1, 0), (2, 1) and (1, 1).
	data, err := dataset.New(mat.NewDense(2, 2, []float64{2, 1, -2, -1}), []float64{1, 0})
	if err != nil {
		log.Fatal(err)
	}
	trained := result.Predictor{Outputs: 1, Weights: []float64{20, 1}}
	audit, err := tacit.Audit(context.Background(), data, trained, tacit.AuditOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("nearest:", audit.Nearest, audit.Near)
	for _, c := range audit.Candidates {
		fmt.Printf("norm %s: distance %.3f, margin gap %.3f\n", c.Norm, c.Distance, c.MarginGap)
	}
	// Output:
	// nearest: 1 true
	// norm 1: distance 0.050, margin gap 0.024
	// norm 2: distance 0.411, margin gap 0.084
	// norm inf: distance 0.719, margin gap 0.317
}

func parseTable(t *testing.T, text string) *dataset.Dataset {
	t.Helper()
	data, err := dataset.Read(t.Context(), strings.NewReader(text), "table.csv", dataset.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func linearRule(weights []float64, intercept ...float64) result.Predictor {
	return result.Predictor{Outputs: 1, Weights: weights, Intercept: intercept}
}

func TestAuditRecognisesEachLimit(t *testing.T) {
	const (
		classes = "a,b,y\n2,1,p\n-2,-1,n\n"
		targets = "a,b,y\n2,1,1.5\n"
		shifted = "a,b,y\n4,1,p\n2,0,n\n"
	)
	for _, tc := range []struct {
		text          string
		rule          result.Predictor
		asked         tacit.Intercept
		nearest, mode string
	}{
		{classes, linearRule([]float64{7, 0}), "", "1", "none"},
		{classes, linearRule([]float64{2e200, 1e200}), "", "2", "none"},
		{classes, linearRule([]float64{1e-200, 1e-200}, 0), "", "inf", "none"},
		{"a,y\n2,p\n-2,n\n", linearRule([]float64{1}), "", "2", "none"},                 // all three agree
		{"a,b,y\n1,1,p\n-1,-1,n\n", linearRule([]float64{0.75, 0.25}), "", "1", "none"}, // inside a tie
		{targets, linearRule([]float64{0.75, 0}), "", "1", "none"},
		{targets, linearRule([]float64{0.6, 0.3}), "", "2", "none"},
		{targets, linearRule([]float64{0.5, 0.5}), "", "inf", "none"},
		{shifted, linearRule([]float64{2, 1}, -6.5), "", "2", "free"},
		{shifted, linearRule([]float64{2, 1}), tacit.FreeIntercept, "2", "free"},
		// With a column of ones the signed rows are (4, 1, 1) and (−2, 0, −1), with multipliers 14/9 and 3.
		{shifted, linearRule([]float64{2, 14}, -13), "", "2", "penalized"},
	} {
		a, err := tacit.Audit(t.Context(), parseTable(t, tc.text), tc.rule, tacit.AuditOptions{Intercept: tc.asked})
		if err != nil || a.Nearest != tc.nearest || a.Intercept != tc.mode || !a.Near || a.Mistakes != 0 {
			t.Fatalf("%v on %q: %+v, %v; want %s, %s", tc.rule, tc.text, a, err, tc.nearest, tc.mode)
		}
		for _, c := range a.Candidates {
			if gap := c.MarginGap; c.Norm == tc.nearest && !(gap < 1e-12 || math.IsNaN(gap) && c.Distance < 1e-12) {
				t.Errorf("%v on %q: %+v", tc.rule, tc.text, c.Closeness)
			}
		}
	}
}

func TestAuditIgnoresWhatAllClassesShare(t *testing.T) {
	data := parseTable(t, "a,b,y\n2,0,p\n-1,2,q\n-1,-3,r\n")
	l, err := tacit.Limit(t.Context(), data, tacit.LimitOptions{})
	if err != nil {
		t.Fatal(err)
	}
	for k := range l.Weights {
		l.Weights[k] = 3*l.Weights[k] + float64(5-k%2)
	}
	a, err := tacit.Audit(t.Context(), data, l.Predictor, tacit.AuditOptions{})
	if err != nil || a.Nearest != "2" || !(a.Candidates[1].Distance < 1e-12 && a.Candidates[1].MarginGap < 1e-12) {
		t.Errorf("%+v, %v", a, err)
	}
}

func TestAuditSaysWhenNothingIsNear(t *testing.T) {
	a, err := tacit.Audit(t.Context(), parseTable(t, "a,b,y\n2,1,p\n-2,-1,n\n"), linearRule([]float64{-2, -1}), tacit.AuditOptions{})
	if err != nil || a.Near || a.Mistakes != 2 || len(a.Notes) != 1 || !(math.Abs(a.Candidates[1].MarginGap-2) < 1e-12) {
		t.Errorf("negated weights: %+v, %v", a, err)
	}
	a, err = tacit.Audit(t.Context(), parseTable(t, "a,y\n1,p\n1,n\n"), linearRule([]float64{1}), tacit.AuditOptions{})
	if err != nil || a.Near || a.Nearest != "" || a.Candidates[2].Limit.Status != result.Infeasible {
		t.Errorf("contradictory rows: %+v, %v", a, err)
	}
}

func TestAuditRefusesWhatIsNoRule(t *testing.T) {
	data := parseTable(t, "a,b,y\n2,1,p\n-2,-1,n\n")
	for want, rule := range map[string]result.Predictor{
		"all zero":     linearRule([]float64{0, 0}),
		"2 weights":    linearRule([]float64{1}),
		"not a finite": linearRule([]float64{1, math.NaN()}),
		"rules out":    linearRule([]float64{1, 1}, 1),
	} {
		if _, err := tacit.Audit(t.Context(), data, rule, tacit.AuditOptions{Intercept: tacit.NoIntercept}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want %q", err, want)
		}
	}
}
