package process_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/bridge/engine/enginetest"
	"github.com/parley-operator/parley/bridge/engine/process"
)

func shell(t *testing.T, script string) *process.Process {
	p, err := process.Start(process.Spec{
		Name: "sh", Args: []string{"-c", script}, Dir: t.TempDir(), Env: []string{"PATH=/usr/bin:/bin"},
	})
	require.NoError(t, err)
	t.Cleanup(func() { p.Close(0) })
	return p
}

func allLines(p *process.Process) []string {
	var lines []string
	for line := range p.Lines() {
		lines = append(lines, string(line))
	}
	return lines
}

func TestGarbageIsSkippedAndTheLastLineNeedsNoNewline(t *testing.T) {
	p := shell(t, `printf 'warning\n\n\377\000\n {"a":1}\r\n{"b":2}'`)
	assert.Equal(t, []string{`{"a":1}`, `{"b":2}`}, allLines(p))
}

func TestOnlyALineOverTheLimitIsDropped(t *testing.T) {
	p := shell(t, fmt.Sprintf(`for size in 20000000 %d 0; do printf '{'; head -c $size /dev/zero; echo '}'; done`, process.MaxLineBytes))

	var sizes []int
	for line := range p.Lines() {
		sizes = append(sizes, len(line))
	}

	assert.Equal(t, []int{20_000_002, 2}, sizes)
}

func TestMessagesArriveInOrderBeforeTheInputCloses(t *testing.T) {
	received := filepath.Join(t.TempDir(), "received")
	p := shell(t, "cat 3>&1 > "+received)
	var want strings.Builder
	for i := range 200 {
		require.NoError(t, p.Send(fmt.Sprint(i, "\n")))
		fmt.Fprintf(&want, "\"%d\\n\"\n", i)
	}

	p.Close(time.Minute)

	got, err := os.ReadFile(received)
	require.NoError(t, err)
	assert.Equal(t, want.String(), string(got))
}

func TestAProcessThatNeverReadsBlocksNobody(t *testing.T) {
	p := shell(t, `while :; do echo '{}'; done`)
	require.NoError(t, p.Send(strings.Repeat("x", 1<<20)))

	p.Close(time.Millisecond)

	assert.True(t, p.Exited())
	assert.EqualError(t, p.Err(), "sh exited (signal: killed)")
}

func TestTheErrorHasTheEndOfStderr(t *testing.T) {
	err := shell(t, `yes 界 | head -c 1000000 >&2; echo the cause >&2; exit 3`).Err()
	assert.Regexp(t, `^sh exited \(exit status 3\): [界\n]+the cause$`, err.Error())
	assert.Less(t, len(err.Error()), 3000)
}

func TestTheEnvironmentIsNotInherited(t *testing.T) {
	t.Setenv("INHERITED", "leak")
	assert.Equal(t, []string{"{}"}, allLines(shell(t, `echo "{$INHERITED$HOME}"`)))
}

func TestProgramsAreNotFoundInTheWorkingDirectory(t *testing.T) {
	t.Chdir(t.TempDir())
	enginetest.WriteFile(t, "bin/planted", "#!/bin/sh")

	_, err := process.Start(process.Spec{Name: "planted", Dir: ".", Env: []string{"PATH=bin:./bin:"}})

	assert.ErrorContains(t, err, "planted is not installed")
}

// sleepers starts descendants that try to get away, and returns their ids.
func sleepers(t *testing.T) (*process.Process, []int) {
	const detach = `perl -MPOSIX -e 'setsid; exec @ARGV' `
	ways := []string{"", "nohup ", "env -i ", detach}
	if runtime.GOOS == "linux" {
		ways = append(ways, "env -i "+detach)
	}
	var script strings.Builder
	for _, way := range ways {
		sleeper := way + `sh -c 'trap "" TERM; echo "{\"pid\":$$}"; exec sleep 999'`
		fmt.Fprintf(&script, "%s &\n(%[1]s &)\n", sleeper)
	}
	p := shell(t, script.String()+"read -r _")

	pids := make([]int, 2*len(ways))
	for i := range pids {
		var report struct{ Pid int }
		require.NoError(t, json.Unmarshal(<-p.Lines(), &report))
		pids[i] = report.Pid
	}
	return p, pids
}

func TestDescendantsEndWithTheProcessAndOthersLiveOn(t *testing.T) {
	for name, end := range map[string]func(*process.Process){
		"killed": func(p *process.Process) { p.Close(0) },
		"exited": func(p *process.Process) { _ = p.Send("exit"); allLines(p) },
	} {
		t.Run(name, func(t *testing.T) {
			p, own := sleepers(t)
			_, others := sleepers(t)

			end(p)

			for i := range own {
				assert.False(t, enginetest.Alive(own[i]))
				assert.True(t, enginetest.Alive(others[i]))
			}
		})
	}
}

func TestChildrenForkedDuringTheKillEndToo(t *testing.T) {
	pids := filepath.Join(t.TempDir(), "pids")
	p := shell(t, fmt.Sprintf(`for i in $(seq 100); do (sleep 999 & echo $! >> %s); [ $i = 10 ] && echo '{}'; done; wait`, pids))
	<-p.Lines()

	p.Close(0)

	require.NotEmpty(t, enginetest.ReadPids(pids))
	for _, pid := range enginetest.ReadPids(pids) {
		assert.False(t, enginetest.Alive(pid))
	}
}
