package format

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
)

const zipMagic = "PK\x03\x04"

// startsWithArray says whether the first member of a zip archive is an .npy file.
func startsWithArray(head []byte) bool {
	const nameAt, longName = 30, 64
	return len(head) > nameAt && bytes.Contains(head[nameAt:min(len(head), nameAt+longName)], []byte(".npy"))
}

// openZip opens an archive and returns the size that it unpacks to, which archive/zip holds it to.
func openZip(whole *io.SectionReader, kind string, limits Limits) (*zip.Reader, int64, error) {
	archive, err := zip.NewReader(whole, whole.Size())
	if err != nil {
		return nil, 0, errDamaged(kind, err)
	}
	size := 0.0
	for _, member := range archive.File {
		size += float64(member.UncompressedSize64)
	}
	if err := limits.checkUnpacked(size, whole.Size()); err != nil {
		return nil, 0, err
	}
	return archive, int64(size), nil
}

// readNPZ parses the archive that numpy.savez(file, X=X, y=y) writes, or savez(file, X, y).
func readNPZ(ctx context.Context, src *source, s Settings) (*Table, error) {
	whole, err := src.whole()
	if err != nil {
		return nil, err
	}
	archive, _, err := openZip(whole, ".npz", s.Limits)
	if err != nil {
		return nil, err
	}
	var x, y *zip.File
	var names []string
	for _, member := range archive.File {
		name := strings.TrimSuffix(member.Name, ".npy")
		switch names = append(names, name); strings.ToLower(name) {
		case "x", "arr_0":
			x = member
		case "y", "arr_1":
			y = member
		}
	}
	if x == nil {
		return nil, Errorf("the archive has no array X, only %s", Quote(strings.Join(names, ", "))).
			Try("save it with numpy.savez(file, X=X, y=y), or as LIBSVM if it is sparse")
	}
	t, err := readMember(ctx, x, s)
	if err == nil && y != nil {
		t.Labels, err = readMember(ctx, y, s)
	}
	return t, err
}

func readMember(ctx context.Context, member *zip.File, s Settings) (*Table, error) {
	r, err := member.Open()
	if err != nil {
		return nil, errDamaged(".npz", err)
	}
	defer r.Close()
	src := &source{Reader: bufio.NewReader(&guard{ctx: ctx, limits: s.Limits, reader: r}), size: int64(member.UncompressedSize64)}
	t, err := readNPY(ctx, src, s)
	if _, explained := errors.AsType[*Error](err); err != nil && !explained {
		return nil, errDamaged(".npz", err)
	}
	return t, err
}
