package parallel

import (
	"sync/atomic"
	"time"
)

// bell lets goroutines sleep until a condition holds. Whoever makes it hold rings afterwards.
type bell struct {
	sleepers atomic.Int32
	rings    chan struct{} // with room for every sleeper
}

// ring wakes up to n sleepers. It costs one load when there are none.
func (b *bell) ring(n int) {
	for range min(n, int(b.sleepers.Load())) {
		select {
		case b.rings <- struct{}{}:
		default:
		}
	}
}

// wait spins and then sleeps until ready holds. It returns false if closed is closed first.
func (b *bell) wait(ready func() bool, patience *spinner, closed <-chan struct{}) bool {
	for !patience.spin(ready) {
		b.sleepers.Add(1)
		if !ready() { // looked at after the count went up, so no ring is missed
			select {
			case <-b.rings:
			case <-closed:
				b.sleepers.Add(-1)
				return false
			}
		}
		b.sleepers.Add(-1)
	}
	return true
}

// Waking a thread takes tens of microseconds, longer than many a training step.
const shortestSpin, longestSpin = 4 * time.Microsecond, 128 * time.Microsecond

// spinner polls for a while before its owner sleeps. It doubles that while when polling pays and
// halves it when not, so it wastes little between rare jobs or on a crowded machine.
type spinner struct{ limit time.Duration }

// newSpinner returns a spinner, which never polls unless every thread can have a core.
func newSpinner(enoughCores bool) spinner {
	if !enoughCores {
		return spinner{}
	}
	return spinner{limit: longestSpin}
}

// spin reports whether ready came to hold within the limit.
func (s *spinner) spin(ready func() bool) bool {
	if now := ready(); now || s.limit == 0 {
		return now
	}
	for start := time.Now(); time.Since(start) < s.limit; {
		if ready() {
			s.limit = min(2*s.limit, longestSpin)
			return true
		}
	}
	s.limit = max(s.limit/2, shortestSpin)
	return false
}
