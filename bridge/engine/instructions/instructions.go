// Package instructions reads a repository's instruction files, which the CLIs ignore once they are told to
// ignore its settings.
package instructions

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"

	"github.com/parley-operator/parley/bridge/engine/consent"
)

const (
	// maxBytes bounds all instruction files together. The rest is cut, and the model is told.
	maxBytes       = 256 << 10
	maxImportDepth = 4
	// maxImports bounds the "@path" words that are tried, whether or not they name a file.
	maxImports = 200
)

var importPattern = regexp.MustCompile(`(?:^|\s)@(\S*[^\s.,;:)])`)

// Convention is a set of instruction files that are read together.
type Convention []string

// The conventions that repositories follow.
var (
	Claude = Convention{"CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"}
	Agents = Convention{"AGENTS.md"}
)

// Read returns the system prompt, followed by the files of the first convention that dir has any of, and those
// that they import with "@path". It reads nothing outside dir.
func Read(dir, systemPrompt string, conventions ...Convention) string {
	r := reader{dir: consent.Resolve(dir), seen: map[string]bool{}, budget: maxBytes}
	for _, names := range conventions {
		for _, name := range names {
			r.include(filepath.Join(r.dir, name), 0)
		}
		if len(r.sections) > 0 {
			break
		}
	}
	return strings.TrimSpace(systemPrompt + "\n\n" + strings.Join(r.sections, "\n\n"))
}

type reader struct {
	dir      string
	seen     map[string]bool
	budget   int
	imports  int
	sections []string
}

// include adds a file and those that it imports. Whatever is not a regular file in the workspace is skipped.
func (r *reader) include(path string, depth int) {
	name, inside := consent.Within(r.dir, consent.Resolve(path))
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
