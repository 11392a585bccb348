// Package safefile reads and writes files in whose place the agent could have put a link or a FIFO.
package safefile

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

// ErrTooLarge is the error for a file above the limit.
var ErrTooLarge = errors.New("it is too large")

// Read returns a regular file of at most that many bytes. It neither follows a link nor waits for a writer.
func Read(path string, limit int) ([]byte, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil || !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > int64(limit):
		return nil, ErrTooLarge
	}
	content := make([]byte, info.Size())
	_, err = file.ReadAt(content, 0)
	return content, err
}

// Replace puts a whole new file at a path, and makes its directories. It does not wait for the disk.
func Replace(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	next, err := os.CreateTemp(filepath.Split(path))
	if err != nil {
		return err
	}
	_, err = next.Write(content)
	if err = errors.Join(err, next.Close()); err == nil {
		err = os.Rename(next.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(next.Name()))
	}
	return nil
}
