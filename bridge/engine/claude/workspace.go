package claude

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// maxLinks is how many symbolic links Linux follows in a path.
const maxLinks = 40

// maxPathBytes is the longest path that Linux accepts.
const maxPathBytes = 4096

// guardedNames are files and directories, at any depth, that instruct an agent or make Git or an engine run code.
var guardedNames = []string{
	".git", ".gitconfig", ".gitmodules",
	".claude", ".claude.json", ".mcp.json", "claude.md", "claude.local.md",
	".agents", "agents.md", ".codex", ".opencode", "opencode.json", "opencode.jsonc", ".pi",
}

// workspace judges paths.
type workspace struct{ dir, home string }

// ordinaryFile reports whether a path leads into the workspace, and neither names nor leads to a guarded file.
func (w workspace) ordinaryFile(path string) bool {
	// Readers disagree on ".." after a link.
	if path != filepath.Clean(path) {
		return false
	}
	target := resolve(path)
	inside, ok := within(resolve(w.dir), target)
	_, inHome := within(resolve(w.home), target)
	_, homeHoldsWorkspace := within(resolve(w.home), resolve(w.dir))
	if !ok || (inHome && !homeHoldsWorkspace) {
		return false
	}
	return !guarded(inside) && !guarded(strings.TrimPrefix(path, w.dir))
}

func guarded(path string) bool {
	return slices.ContainsFunc(strings.Split(path, "/"), func(name string) bool {
		return slices.ContainsFunc(guardedNames, func(guarded string) bool { return strings.EqualFold(name, guarded) })
	})
}

// within returns a resolved path relative to a resolved directory, if it is in there.
func within(dir, path string) (string, bool) {
	relative, err := filepath.Rel(dir, path)
	return relative, err == nil && dir != "" && filepath.IsLocal(relative)
}

// resolve follows the links in an absolute path, even to a file that does not exist yet, where
// filepath.EvalSymlinks gives up. It returns "" for a path that is relative, too long or a loop.
func resolve(path string) string {
	if !filepath.IsAbs(path) || len(path) > maxPathBytes {
		return ""
	}
	resolved, links := "/", 0
	for path != "" {
		var name string
		name, path, _ = strings.Cut(path, "/")
		next := filepath.Join(resolved, name)
		target, err := os.Readlink(next)
		if err != nil {
			resolved = next
			continue
		}
		if links++; links > maxLinks {
			return ""
		}
		if filepath.IsAbs(target) {
			resolved = "/"
		}
		path = target + "/" + path
	}
	return resolved
}
