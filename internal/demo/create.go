package demo

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"
)

// maxNameRunes of a room's name go into a file's, which then fits every file system's 255 bytes.
const maxNameRunes = 48

// FileName returns a name for the demo, with no folder in it whatever the room is called.
func (h *Header) FileName() string {
	room := []rune(h.Room)
	room = room[:min(len(room), maxNameRunes)]
	for i, r := range room {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) && (r != '-' || i == 0) {
			room[i] = '_'
		}
	}
	if len(room) == 0 {
		room = []rune("scene")
	}
	return fmt.Sprintf("%s-%s-%d%s", string(room), h.Began.UTC().Format("20060102-150405"), h.RoomID, Extension)
}

// Create makes a new file in a folder. If the name is taken, as by another server's room, it adds a number.
func Create(dir, name string, perm fs.FileMode) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	stem := strings.TrimSuffix(name, Extension)
	for n := 2; ; n++ {
		file, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
		if !errors.Is(err, fs.ErrExist) {
			return file, err
		}
		name = fmt.Sprintf("%s.%d%s", stem, n, Extension)
	}
}

// CheckDir makes a folder if need be, and fails unless files can be made in it.
func CheckDir(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	probe, err := os.CreateTemp(dir, ".gamewire-*.tmp")
	if err != nil {
		return err
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}
