package record

// Claims is a list of claims, stated or tested.
type Claims[T any] struct {
	Version int     `json:"version"`
	Seed    *uint64 `json:"seed,omitempty"`
	Claims  []T     `json:"claims"`
	Report  string  `json:"report,omitempty"`
}

// Claim is a published result.
type Claim struct {
	ID        string `json:"id"`
	Statement string `json:"statement"`
	Source    string `json:"source"`
}

// TestedClaim is a claim with its outcome. Measured and Control repeat those of the first check.
type TestedClaim struct {
	Claim
	Measured      Number  `json:"measured"`
	Control       Number  `json:"control"`
	Passed        bool    `json:"passed"`
	ControlFailed bool    `json:"control_failed"`
	Checks        []Check `json:"checks"`
	Error         string  `json:"error,omitempty"`
	Seconds       float64 `json:"seconds"`
}

// Check is one measure of a claim, with its pass mark.
type Check struct {
	Measure  string  `json:"measure"`
	Mark     float64 `json:"mark"`
	AtLeast  bool    `json:"at_least"`
	Measured Number  `json:"measured"`
	Control  Number  `json:"control"`
}
