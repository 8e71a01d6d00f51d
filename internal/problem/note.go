package problem

import (
	"context"
	"errors"
)

// Interrupted is the note of a solver whose context ended.
const Interrupted = "the solver was interrupted"

// Why returns the note of a solver that an error stopped.
func Why(err error) string {
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return Interrupted
	}
	return err.Error()
}
