package claude

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
)

const (
	// maxInstructionBytes bounds all instruction files together. The rest is cut, and the model is told.
	maxInstructionBytes = 256 << 10
	maxImportDepth      = 4
	// maxImports bounds the "@path" words that are tried, whether or not they name a file.
	maxImports = 200
)

var importPattern = regexp.MustCompile(`(?:^|\s)@(\S*[^\s.,;:)])`)

// readInstructions returns the system prompt and the workspace's CLAUDE.md, which the CLI ignores once it is
// told to ignore the workspace's settings.
func readInstructions(dir, systemPrompt string) string {
	reader := instructionReader{dir: resolve(dir), seen: map[string]bool{}, budget: maxInstructionBytes}
	for _, name := range []string{"CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"} {
		reader.include(filepath.Join(reader.dir, name), 0)
	}
	if len(reader.sections) == 0 {
		reader.include(filepath.Join(reader.dir, "AGENTS.md"), 0)
	}
	return strings.TrimSpace(systemPrompt + "\n\n" + strings.Join(reader.sections, "\n\n"))
}

type instructionReader struct {
	dir      string
	seen     map[string]bool
	budget   int
	imports  int
	sections []string
}

// include adds a file and those that it imports. Whatever is not a regular file in the workspace is skipped.
func (r *instructionReader) include(path string, depth int) {
	name, inside := within(r.dir, resolve(path))
	if !inside || r.seen[name] || r.budget == 0 {
		return
	}
	r.seen[name] = true
	text := readRegular(r.dir, name, r.budget+1)
	if text == "" {
		return
	}
	var cut string
	if len(text) > r.budget {
		text, cut = text[:r.budget], "\n\n[The project's instructions are too long, and were cut here.]"
	}
	r.budget -= len(text)
	r.sections = append(r.sections,
		fmt.Sprintf("# The project's instructions in %s\n\n%s%s", name, strings.ToValidUTF8(text, "\uFFFD"), cut))

	if depth == maxImportDepth {
		return
	}
	for _, match := range importPattern.FindAllStringSubmatch(text, maxImports) {
		if r.imports++; r.imports > maxImports {
			return
		}
		imported := match[1]
		if !filepath.IsAbs(imported) {
			imported = filepath.Join(r.dir, filepath.Dir(name), imported)
		}
		r.include(imported, depth+1)
	}
}

// readRegular returns the start of a regular file, or nothing. It neither leaves dir nor waits for a FIFO.
func readRegular(dir, name string, limit int) string {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return ""
	}
	defer root.Close()
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	text, _ := io.ReadAll(io.LimitReader(file, int64(limit)))
	return string(text)
}
