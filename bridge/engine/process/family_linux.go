package process

import (
	"slices"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

func processTable() []entry {
	procs, _ := procfs.AllProcs() // Without /proc there is nothing to go by.
	table := make([]entry, 0, len(procs))
	for _, proc := range procs {
		if entry, ok := describe(proc); ok {
			table = append(table, entry)
		}
	}
	return table
}

func lookUp(pid int) (entry, bool) {
	proc, err := procfs.NewProc(pid)
	if err != nil {
		return entry{}, false
	}
	return describe(proc)
}

func describe(proc procfs.Proc) (entry, bool) {
	stat, err := proc.Stat()
	// A process shows as a zombie as soon as its first thread has ended.
	dead := stat.State == "Z" && stat.NumThreads <= 1
	return entry{pid: stat.PID, parent: stat.PPID, group: stat.PGRP, born: stat.Starttime, dead: dead}, err == nil
}

// brand adds a second mark, as the limit on file locks, which Linux inherits but has long not enforced.
// It stays on a daemon that clears or overwrites its environment.
func (f *family) brand() {
	limit := &unix.Rlimit{Cur: f.id, Max: unix.RLIM_INFINITY}
	_ = unix.Prlimit(f.root, unix.RLIMIT_LOCKS, limit, nil) // A sandbox may refuse.
}

func (f *family) marked(pid int) bool {
	var limit unix.Rlimit
	if unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit) == nil && limit.Cur == f.id {
		return true
	}
	proc, err := procfs.NewProc(pid)
	if err != nil {
		return false
	}
	env, _ := proc.Environ() // Another user's cannot be read.
	return slices.Contains(env, f.marker())
}
