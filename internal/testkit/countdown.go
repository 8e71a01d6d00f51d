package testkit

import (
	"context"
	"sync/atomic"
)

// Countdown is a context that counts the calls of Err, and is cancelled from one of them on. It
// interrupts work at a chosen place, without a clock.
type Countdown struct {
	context.Context
	left  int64
	looks atomic.Int64
}

// EndAfter returns a context whose Err is nil for that many calls.
func EndAfter(looks int) *Countdown {
	return &Countdown{Context: context.Background(), left: int64(looks)}
}

// Err implements context.Context.
func (c *Countdown) Err() error {
	if c.looks.Add(1) > c.left {
		return context.Canceled
	}
	return nil
}

// Looks returns how often Err has been called.
func (c *Countdown) Looks() int { return int(c.looks.Load()) }
