// Package process runs the children of a local cluster and sees that none outlives it.
package process

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// watchdog waits until its input closes, which happens however this process ends. It then ends
// the process groups that are still on record, and removes the scratch directory.
const watchdog = `
read -r _
groups=$(cat "$1"/pids/* 2>/dev/null)
if [ -n "$groups" ]; then
	for group in $groups; do kill -s TERM -- "-$group"; done
	sleep 2
	for group in $groups; do kill -s KILL -- "-$group"; done
fi
chmod -R u+rwX "$1"
rm -rf "$1"
`

// launcher records its own process id and becomes the program of the same name.
const launcher = `#!/bin/sh
echo $$ >"${0%/*}/scratch/pids/${0##*/}"
exec "${0%/*}/programs/${0##*/}" "$@"
`

// Supervisor owns a directory and the processes that work in it.
type Supervisor struct {
	dir      string
	scratch  string
	lock     *os.File
	watchdog *exec.Cmd
	lifeline io.Closer
}

// NewSupervisor takes dir, an absolute path, for itself. It fails if another Supervisor has it.
func NewSupervisor(dir string) (*Supervisor, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock, err := lockFile(filepath.Join(dir, "cluster.lock"), syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, fmt.Errorf("a local cluster is already running in %s", dir)
	} else if err != nil {
		return nil, err
	}
	s := &Supervisor{dir: dir, lock: lock}
	if err := s.startWatchdog(); err != nil {
		return nil, errors.Join(fmt.Errorf("start the watchdog: %w", err), os.RemoveAll(s.scratch), lock.Close())
	}
	return s, nil
}

func (s *Supervisor) startWatchdog() error {
	// The watchdog keeps this lock, so a successor waits until a killed cluster's children are gone.
	lock, err := lockFile(filepath.Join(s.dir, "watchdog.lock"), 0)
	if err != nil {
		return err
	}
	defer lock.Close()

	// Not TMPDIR, which may be too long for the path of a socket.
	if s.scratch, err = os.MkdirTemp("/tmp", "parley-"); err != nil {
		return err
	}
	if err := os.Mkdir(s.record(""), 0o700); err != nil {
		return err
	}
	s.watchdog = exec.Command("/bin/sh", "-c", watchdog, "parley-watchdog", s.scratch)
	s.watchdog.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	s.watchdog.ExtraFiles = []*os.File{lock}
	if s.lifeline, err = s.watchdog.StdinPipe(); err != nil {
		return err
	}
	return s.watchdog.Start()
}

func lockFile(path string, flags int) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|flags); err != nil {
		return nil, errors.Join(fmt.Errorf("lock %s: %w", path, err), file.Close())
	}
	return file, nil
}

// Dir is the directory that the Supervisor owns.
func (s *Supervisor) Dir() string { return s.dir }

// Scratch is a private directory with a short path, which goes when the Supervisor does.
func (s *Supervisor) Scratch() string { return s.scratch }

func (s *Supervisor) record(name string) string { return filepath.Join(s.scratch, "pids", name) }

// Launcher returns a script that runs program under the watchdog, for a library that starts it
// as the leader of a process group. Call forget once the program has ended.
func (s *Supervisor) Launcher(program string) (script string, forget func(), err error) {
	name := filepath.Base(program)
	dir := filepath.Join(s.dir, "launchers", name)
	script = filepath.Join(dir, name)
	err = errors.Join(
		os.RemoveAll(dir),
		os.MkdirAll(dir, 0o700),
		os.Symlink(s.scratch, filepath.Join(dir, "scratch")),
		os.Symlink(filepath.Dir(program), filepath.Join(dir, "programs")),
		os.WriteFile(script, []byte(launcher), 0o700),
	)
	return script, func() { _ = os.Remove(s.record(name)) }, err
}

// Close ends whatever still runs and gives up the directory.
func (s *Supervisor) Close() error {
	return errors.Join(s.lifeline.Close(), s.watchdog.Wait(), s.lock.Close())
}
