package load

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"
)

// archive is an official .tar.gz, with the folder it unpacks to and the members that are needed.
type archive struct {
	file
	folder  string
	members []file
}

// contents returns the verified bytes of each member: from an unpacked folder, else from the
// archive, else from a download, which is unpacked for next time. The user's files are only read.
func (a archive) contents(ctx context.Context, source Source) ([][]byte, error) {
	dir, err := source.dir()
	if err != nil {
		return nil, err
	}
	for _, folder := range []string{filepath.Join(dir, a.folder), dir} {
		if slices.ContainsFunc(a.members, func(f file) bool { return firstExisting(filepath.Join(folder, f.name())) != "" }) {
			return a.readFolder(folder)
		}
	}
	if path := firstExisting(filepath.Join(dir, a.name()), dir); path != "" {
		r, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer r.Close()
		return a.extract(r, path)
	}

	packed, err := source.download(ctx, a.file, dir)
	if err != nil {
		return nil, err
	}
	members, err := a.extract(bytes.NewReader(packed), a.name())
	if err != nil {
		return nil, err
	}
	if err := a.writeFolder(dir, members); err != nil {
		return nil, fmt.Errorf("unpacking %s: %w", a.name(), err)
	}
	return members, nil
}

func (a archive) readFolder(folder string) (members [][]byte, err error) {
	members = make([][]byte, len(a.members))
	for i, member := range a.members {
		if members[i], err = member.readFile(filepath.Join(folder, member.name())); err != nil {
			return nil, err
		}
	}
	return members, nil
}

// extract reads the members into memory. Paths in the archive never reach the file system.
func (a archive) extract(packed io.Reader, where string) ([][]byte, error) {
	unzipped, err := gzip.NewReader(packed)
	if err != nil {
		return nil, fmt.Errorf("%s is not the archive %s: %w", where, a.name(), err)
	}
	members, entries := make([][]byte, len(a.members)), tar.NewReader(unzipped)
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("%s is cut off or corrupt (%w): get it again", where, err)
		}
		if i := slices.IndexFunc(a.members, func(f file) bool { return f.name() == path.Base(header.Name) }); i >= 0 {
			if members[i], err = a.members[i].read(entries, a.members[i].name()+" in "+where); err != nil {
				return nil, err
			}
		}
	}
	if i := slices.IndexFunc(members, func(data []byte) bool { return data == nil }); i >= 0 {
		return nil, fmt.Errorf("%s has no %s: the binary version, %s, is the one needed", where, a.members[i].name(), a.name())
	}
	return members, nil
}

// writeFolder makes the unpacked folder appear whole or not at all.
func (a archive) writeFolder(dir string, members [][]byte) error {
	staging, err := os.MkdirTemp(dir, ".unpacking-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	staged, folder := filepath.Join(staging, a.folder), filepath.Join(dir, a.folder)
	if err := os.Mkdir(staged, 0o755); err != nil {
		return err
	}
	for i, member := range a.members {
		if err := renameio.WriteFile(filepath.Join(staged, member.name()), members[i], 0o644); err != nil {
			return err
		}
	}
	// Another shard may have got there first, with the same verified bytes.
	if err := os.Rename(staged, folder); err != nil && firstExisting(filepath.Join(folder, a.members[0].name())) == "" {
		return err
	}
	return nil
}
