package dataset_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tacit/tacit/dataset"
)

func ExampleGenerate() {
	data, answer, err := dataset.Generate(context.Background(), "separable", dataset.GenerateOptions{Margin: 0.25, Support: 3})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(data.Y), "rows,", len(answer.Support), "on the margin, L2 norm", answer.Value)
	// Output: 200 rows, 3 on the margin, L2 norm 4
}
