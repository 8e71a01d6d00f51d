// Package dataset reads tables and matrices into the rows and labels that tacit works on.
package dataset

import "gonum.org/v1/gonum/mat"

// Dataset is rows with a label or target each. tacit never writes to one.
type Dataset struct {
	// Name says where the data came from, for messages and reports.
	Name string
	// X has one row per example. A *mat.Dense or *Sparse is used in place; any other is copied.
	X mat.Matrix
	// Y is −1 or +1 for two classes, the index into Classes for more, and the target for regression.
	Y []float64
	// Classes names the classes; of two, the second is +1. It is nil for regression.
	Classes []string
	// Label names the column that Y came from.
	Label string
	// Columns and RowNames are the user's names. Either may be nil.
	Columns, RowNames []string
	// Counts says how many times each row was seen. It is nil if each was seen once.
	Counts []float64
	// Shape is set when each row is a matrix in row-major order.
	Shape Shape
	// Notices lists what reading did that the user should know of, such as coding a text column.
	Notices []string
}

// Shape is the size of a matrix. The zero value means that there is none.
type Shape struct{ Rows, Cols int }
