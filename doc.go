// Package tacit says where a gradient method ends when a model can fit its data in many ways,
// proves that point with a duality certificate, and shows the way there.
//
// [Limit] solves the implicit problem alone. [Run] also names the theorem that applies, trains, and
// compares. Data comes from package dataset, the parts of a recipe from packages loss, geometry,
// model and optim, and answers are the plain values of package result.
//
// No function here prints or writes a file. Each takes a context; if that ends early, the function
// returns what it has so far together with the context's error.
package tacit
