package main

import (
	"os"
	"syscall"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// adoptOrphans makes this process the parent of its orphaned descendants, as PID 1 is anyway.
func adoptOrphans() error {
	if os.Getpid() == 1 {
		return nil
	}
	return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
}

// killDescendants goes a generation at a time, since each death hands this process the next. Only children
// are signalled: their ids cannot pass to another process before they are reaped here.
func killDescendants() {
	for {
		var killed []int
		processes, _ := procfs.AllProcs()
		for _, process := range processes {
			stat, err := process.Stat()
			if err == nil && stat.PPID == os.Getpid() && syscall.Kill(stat.PID, syscall.SIGKILL) == nil {
				killed = append(killed, stat.PID)
			}
		}
		if len(killed) == 0 {
			return
		}
		for _, pid := range killed {
			_, _ = syscall.Wait4(pid, nil, 0, nil)
		}
	}
}
