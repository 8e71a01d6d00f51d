package tacit_test

import (
	"context"
	"fmt"
	"log"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/tacit/tacit"
	"github.com/tacit/tacit/dataset"
	"github.com/tacit/tacit/result"
)

func ExamplePredict() {
	ctx, train := context.Background(), dataset.Sample()
	limit, err := tacit.Limit(ctx, train, tacit.LimitOptions{})
	if err != nil {
		log.Fatal(err)
	}
	file := strings.NewReader("petal_length,sepal_width\n1.4,3.6\n4.6,2.8\n")
	flowers, err := dataset.Read(ctx, file, "new.csv", dataset.Options{Coding: train.Coding, LabelOptional: true})
	if err != nil {
		log.Fatal(err)
	}
	scores, err := tacit.Predict(ctx, flowers, limit.Predictor)
	if err != nil {
		log.Fatal(err)
	}
	for _, class := range scores.Class {
		fmt.Println(flowers.Classes[class])
	}
	// Output:
	// setosa
	// versicolor
}

func TestPredictScoresEachClass(t *testing.T) {
	sparse, err := dataset.NewSparse(2, []int{0, 1, 2, 2}, []int32{0, 1}, []float64{2, 3})
	if err != nil {
		t.Fatal(err)
	}
	rule := result.Predictor{Outputs: 3, Weights: []float64{1, 0, 0, 1, -1, -1}, Intercept: []float64{0, 0, 0.5}}
	for _, x := range []mat.Matrix{sparse, mat.DenseCopyOf(sparse)} {
		s, err := tacit.Predict(t.Context(), &dataset.Dataset{X: x, Classes: []string{"p", "q", "r"}}, rule)
		if err != nil || !slices.Equal(s.Values, []float64{2, 0, -1.5, 0, 3, -2.5, 0, 0, 0.5}) || !slices.Equal(s.Class, []int{0, 1, 2}) {
			t.Errorf("%T: %+v, %v", x, s, err)
		}
	}
}

func TestPredictRefusesAScoreThatOverflows(t *testing.T) {
	data := &dataset.Dataset{X: mat.NewDense(2, 1, []float64{1, 1e300})}
	if _, err := tacit.Predict(t.Context(), data, linearRule([]float64{1e300})); err == nil || !strings.Contains(err.Error(), "row 2") {
		t.Errorf("error = %v", err)
	}
}
