package process

import (
	"math/rand/v2"
	"strconv"
	"syscall"
	"time"
)

// EnvMarker is added to a CLI's environment, so that descendants which left its process tree can be told
// from the machine's other processes.
const EnvMarker = "PARLEY_PROCESS_FAMILY"

const (
	// killWait bounds the wait for a killed process that is stuck in the kernel.
	killWait = 5 * time.Second
	killPoll = 2 * time.Millisecond
)

// family is a CLI and every process that descends from it.
type family struct {
	id   uint64
	root int
	// born is when the root started, on the clock of entry.born.
	born uint64
}

// entry is a row of the process table.
type entry struct {
	pid, parent, group int
	// born tells a process from a later one with the same pid.
	born uint64
	// dead is set for a zombie.
	dead bool
}

func newFamily() family { return family{id: 1<<61 | rand.Uint64N(1<<61)} }

func (f *family) marker() string { return EnvMarker + "=" + strconv.FormatUint(f.id, 10) }

// found records the root, which has been started and not yet waited for.
func (f *family) found(root int) {
	f.root = root
	if entry, ok := lookUp(root); ok {
		f.born = entry.born
	}
	f.brand()
}

// kill returns when no member is alive.
func (f *family) kill() {
	known := map[int]uint64{f.root: f.born}
	for deadline := time.Now().Add(killWait); time.Now().Before(deadline); time.Sleep(killPoll) {
		before := len(known)
		alive := f.members(known)
		if len(alive) == 0 {
			return
		}
		// Members are frozen until no new one turns up: a parent that died first would leave a child
		// that it had just forked without its proof of descent.
		signal := syscall.SIGKILL
		if len(known) > before {
			signal = syscall.SIGSTOP
		}
		for _, pid := range alive {
			_ = syscall.Kill(pid, signal) // It may have gone meanwhile.
		}
	}
}

// members returns the living members, and adds them to known. A process is one if it carries the mark, if
// its parent is one, or if it is in the process group that the root began.
func (f *family) members(known map[int]uint64) []int {
	var found []entry
	children := map[int][]entry{}
	table := processTable()
	ownGroup := f.ownsGroup(table)
	for _, entry := range table {
		if entry.born < f.born {
			continue
		}
		born, isKnown := known[entry.pid]
		if (isKnown && born == entry.born) || (ownGroup && entry.group == f.root) || f.marked(entry.pid) {
			found = append(found, entry)
		} else {
			children[entry.parent] = append(children[entry.parent], entry)
		}
	}
	var alive []int
	for i := 0; i < len(found); i++ {
		member := found[i]
		found = append(found, children[member.pid]...)
		known[member.pid] = member.born
		if !member.dead {
			alive = append(alive, member.pid)
		}
	}
	return alive
}

// ownsGroup is false once the root's pid has been given to another process, which the kernel does only
// after the root's group has emptied.
func (f *family) ownsGroup(table []entry) bool {
	for _, entry := range table {
		if entry.pid == f.root {
			return entry.born == f.born
		}
	}
	return true
}
