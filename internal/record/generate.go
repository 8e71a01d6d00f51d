package record

// Generated describes generated data and its answer. It is also the form of the answer's file.
type Generated struct {
	Header
	Kind string `json:"kind"`
	Seed uint64 `json:"seed"`
	// Files is left out of the answer's file, which stays true wherever the files are moved.
	Files *GeneratedFiles `json:"files,omitempty"`
	Planted
}

// Planted is a dataset.Planted.
type Planted struct {
	Objective string    `json:"objective"`
	Value     float64   `json:"value"`
	Proved    bool      `json:"proved"`
	Weights   []float64 `json:"weights"`
	Support   []int     `json:"support,omitempty"`
	Dual      []float64 `json:"dual,omitempty"`
	Touching  []int     `json:"touching,omitempty"`
}

// GeneratedFiles holds the paths that were written. Only an array has its labels apart.
type GeneratedFiles struct {
	Data   string `json:"data"`
	Labels string `json:"labels,omitempty"`
	Answer string `json:"answer"`
}
