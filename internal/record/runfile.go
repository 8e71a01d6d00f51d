package record

import (
	"github.com/tacit/tacit/dataset"
	"github.com/tacit/tacit/result"
)

// RunFile is a report's run.json: the results, and what it takes to repeat them.
type RunFile struct {
	Header
	// Command is the program's name and arguments.
	Command []string `json:"command"`
	Seed    uint64   `json:"seed"`
	// Checksum is that of the data as read: see [dataset.Dataset.Checksum].
	Checksum string `json:"checksum"`
	Runs     []Run  `json:"runs"`
}

// NewRunFile converts at least one run, whose data took that many seconds to read.
func NewRunFile(d *dataset.Dataset, runs []*result.Run, command []string, read float64) RunFile {
	file := RunFile{Header: NewHeader(d), Command: command, Seed: runs[0].Recipe.Seed, Checksum: d.Checksum()}
	for _, r := range runs {
		file.Runs = append(file.Runs, NewRun(r, read))
	}
	return file
}
