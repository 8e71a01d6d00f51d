package record

import "github.com/tacit/tacit/dataset"

// Generated describes generated data and its answer. It is also the form of the answer's file.
type Generated struct {
	Header
	Kind string `json:"kind"`
	Seed uint64 `json:"seed"`
	// Files is left out of the answer's file, which stays true wherever the files are moved.
	Files *GeneratedFiles `json:"files,omitempty"`
	*dataset.Planted
}

// GeneratedFiles holds the paths that were written. Only an array has its labels apart.
type GeneratedFiles struct {
	Data   string `json:"data"`
	Labels string `json:"labels,omitempty"`
	Answer string `json:"answer"`
}
