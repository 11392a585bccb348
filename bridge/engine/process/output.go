package process

import (
	"bufio"
	"bytes"
	"errors"
	"os"
	"strings"
	"time"
)

const (
	// MaxLineBytes bounds a line of output. A longer line is dropped, and those after it are read.
	MaxLineBytes = 64 << 20

	maxStderrBytes = 2 << 10
	// stderrWait is how long after the CLI's exit a descendant can keep its stderr open.
	stderrWait = 250 * time.Millisecond
	// strayWriterWait is how long a process that escaped killing can keep stdout open without writing.
	strayWriterWait = time.Second
)

func (p *Process) read(stdout *os.File) {
	reader := bufio.NewReaderSize(pipe{stdout, p.done}, 64<<10)
	for {
		line, err := readLine(reader)
		if line = bytes.TrimSpace(line); bytes.HasPrefix(line, []byte("{")) {
			select {
			case p.lines <- line:
			case <-p.unheard:
			}
		}
		if err != nil {
			break
		}
	}
	_ = stdout.Close()
	// A CLI that has closed its output is of no more use.
	p.Close(strayWriterWait)
	close(p.lines)
}

// readLine returns nothing for a line over the limit, and holds no more than the limit in memory.
func readLine(reader *bufio.Reader) ([]byte, error) {
	var parts [][]byte
	for size := 0; ; {
		part, err := reader.ReadSlice('\n')
		if size += len(part); size > MaxLineBytes {
			parts = nil
		} else {
			parts = append(parts, bytes.Clone(part))
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return bytes.Join(parts, nil), err
		}
	}
}

// pipe renews the deadline that is set once the CLI has gone, so that a slow reader loses no output.
type pipe struct {
	file *os.File
	done <-chan struct{}
}

func (p pipe) Read(buffer []byte) (int, error) {
	select {
	case <-p.done:
		_ = p.file.SetReadDeadline(time.Now().Add(strayWriterWait))
	default:
	}
	return p.file.Read(buffer)
}

// tail keeps the end of what is written to it.
type tail struct{ end []byte }

func (t *tail) Write(data []byte) (int, error) {
	t.end = append(t.end, data...)
	t.end = t.end[max(0, len(t.end)-maxStderrBytes):]
	return len(data), nil
}

func (t *tail) String() string { return strings.TrimSpace(strings.ToValidUTF8(string(t.end), "")) }
