package sweep

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tacit/tacit/internal/atomicfile"
)

// folderVersion is the version of the folder's layout, of its files, and of the way runs are named.
const folderVersion = 1

// The names within a folder.
const (
	markerFile  = "sweep.json"
	resultsFile = "results.csv"
	runsDir     = "runs"
	endsDir     = "ends"
	logsDir     = "logs"
)

type marker struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

// folder is a sweep's folder. Apart from the views of the results, no file in it ever changes.
type folder struct {
	dir string
	// known holds the runs that have been read.
	known map[string]*stored
}

// openFolder creates the folder if need be, and refuses one of another format.
func openFolder(dir string) (*folder, error) {
	f := &folder{dir: dir, known: map[string]*stored{}}
	want := marker{"tacit sweep", folderVersion}
	text, err := os.ReadFile(f.path(markerFile))
	var have marker
	if err == nil && (json.Unmarshal(text, &have) != nil || have.Format != want.Format) {
		return nil, fmt.Errorf("%s is not that of a sweep; choose another folder with --out", f.path(markerFile))
	}
	if err == nil && have != want {
		return nil, fmt.Errorf("%s is a sweep folder of version %d, and this tacit reads version %d; upgrade it, or choose another folder with --out",
			dir, have.Version, folderVersion)
	}
	for _, inner := range []string{runsDir, endsDir} {
		if err := os.MkdirAll(f.path(inner), 0o777); err != nil {
			return nil, fmt.Errorf("cannot write into %s: %w", dir, err)
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = writeJSON(f.path(markerFile), want)
	}
	return f, err
}

func (f *folder) path(names ...string) string { return filepath.Join(f.dir, filepath.Join(names...)) }

func writeJSON(path string, v any) error {
	text, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(path, append(text, '\n'))
}

// store may be called from any goroutine.
func (f *folder) store(s *stored) error { return writeJSON(f.path(runsDir, s.Key+".json"), s) }

// refresh reads those of the runs that have been stored since the last call. It goes by a listing,
// since a network file system may remember that a name was absent. A damaged file counts as absent.
func (f *folder) refresh(runs []*run) error {
	files, err := os.ReadDir(f.path(runsDir))
	if err != nil {
		return err
	}
	present := map[string]bool{}
	for _, file := range files {
		if key, ok := strings.CutSuffix(file.Name(), ".json"); ok {
			present[key] = true
		}
	}
	for _, r := range runs {
		if !present[r.key] || f.known[r.key] != nil {
			continue
		}
		text, err := os.ReadFile(f.path(runsDir, r.key+".json"))
		if err != nil {
			return err
		}
		if s := new(stored); json.Unmarshal(text, s) == nil && s.Key == r.key && s.Status != "" {
			f.known[r.key] = s
		}
	}
	return nil
}

// announceEnd tells other processes that this one has stored all that it will.
func (f *folder) announceEnd() error { return os.WriteFile(f.path(endsDir, rand.Text()), nil, 0o666) }

// settle calls write until no process has announced its end meanwhile.
//
// This loses no update, and needs no lock. Each process stores its runs, announces its end, and
// then settles. Take the write that lands last. Every process that has ended announced it before
// its own write, and so before this one's second count. That count equals the first, so all those
// ends, and the runs before them, were there when this write began to read.
func (f *folder) settle(write func() error) error {
	for counted := -1; ; {
		ends, err := os.ReadDir(f.path(endsDir))
		if err != nil || len(ends) == counted {
			return err
		}
		counted = len(ends)
		if err := write(); err != nil {
			return err
		}
	}
}
