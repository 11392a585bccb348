package process

import (
	"bytes"

	"golang.org/x/sys/unix"
)

// stateZombie is SZOMB in sys/proc.h.
const stateZombie = 5

func processTable() []entry {
	procs, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	table := make([]entry, len(procs))
	for i := range procs {
		table[i] = describe(&procs[i])
	}
	return table
}

func lookUp(pid int) (entry, bool) {
	proc, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return entry{}, false
	}
	return describe(proc), true
}

func describe(proc *unix.KinfoProc) entry {
	return entry{
		pid: int(proc.Proc.P_pid), parent: int(proc.Eproc.Ppid), group: int(proc.Eproc.Pgid),
		born: uint64(proc.Proc.P_starttime.Nano()), dead: proc.Proc.P_stat == stateZombie,
	}
}

// brand does nothing: macOS cannot set or read another process's limits.
func (*family) brand() {}

func (f *family) marked(pid int) bool {
	argsAndEnv, _ := unix.SysctlRaw("kern.procargs2", pid) // Another user's cannot be read.
	return bytes.Contains(argsAndEnv, []byte("\x00"+f.marker()+"\x00"))
}
