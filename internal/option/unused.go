// Package option holds the error that the parsers of models and of optimisers share.
package option

// UnusedError says that a flag was given which the chosen model or optimiser does not read.
type UnusedError struct {
	// Flag is the flag's name, without dashes.
	Flag    string
	Message string
}

func (e *UnusedError) Error() string { return e.Message }
