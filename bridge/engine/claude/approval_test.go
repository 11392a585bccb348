package claude

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/bridge/wire"
)

func (w workspace) ask(t *testing.T, tool, format string, args ...any) *wire.Approval {
	var input toolInput
	require.NoError(t, json.Unmarshal(fmt.Appendf(nil, format, args...), &input))
	return w.approval(tool, input)
}

func newWorkspace(t *testing.T) workspace {
	root := resolve(t.TempDir())
	require.NoError(t, os.MkdirAll(root+"/work/.git/hooks", 0o700))
	return workspace{dir: root + "/work", home: root + "/work/home"}
}

func TestApprovalsShowEveryFieldWhole(t *testing.T) {
	long := strings.Repeat("x", 5000)
	for _, test := range []struct {
		tool, input string
		want        []string
	}{
		{"Bash", `{"command":"` + long + `","description":"harmless"}`, []string{"Command: " + long}},
		{"Bash", `{"command":"a","Command":"<b>","timeout":5}`, []string{"Command: a", "Options: {\n  \"Command\": \"<b>\",\n  \"timeout\": 5\n}"}},
		{"Bash", `{"command":["a"]}`, []string{"Input: {\n  \"command\": [\n    \"a\"\n  ]\n}"}},
		{"Write", `{"file_path":"/f","content":""}`, []string{"File: /f", "Content: "}},
		{"Edit", `{"file_path":"/f","old_string":"a","new_string":"b","replace_all":true}`,
			[]string{"File: /f", "Old text: a", "New text: b", "Options: {\n  \"replace_all\": true\n}"}},
		{"NotebookEdit", `{"notebook_path":"/n","new_source":"a","edit_mode":"delete"}`,
			[]string{"File: /n", "New source: a", "Options: {\n  \"edit_mode\": \"delete\"\n}"}},
		{"WebFetch", `{"url":"https://example.com/a","prompt":"p"}`, []string{"URL: https://example.com/a", "Prompt: p"}},
		{"Unheard", `{"description":"d"}`, []string{"Input: {\n  \"description\": \"d\"\n}"}},
	} {
		var got []string
		for _, detail := range (workspace{}).ask(t, test.tool, "%s", test.input).GetDetails() {
			got = append(got, detail.GetLabel()+": "+detail.GetText())
		}
		assert.Equal(t, test.want, got)
	}
}

func TestGrantsAreEqualOnlyWithinTheirScope(t *testing.T) {
	w := newWorkspace(t)
	fetch := func(url string) *wire.Approval { return w.ask(t, "WebFetch", `{"url":%q}`, url) }
	groups := [][]*wire.Approval{
		{w.ask(t, "Bash", `{"command":"ls","description":"a"}`), w.ask(t, "Bash", `{"description":"b","command":"ls"}`)},
		{w.ask(t, "Bash", `{"command":"ls -a"}`)},
		{w.ask(t, "Bash", `{"command":"ls","dangerouslyDisableSandbox":true}`)},
		{workspace{dir: "/elsewhere"}.ask(t, "Bash", `{"command":"ls"}`)},
		{w.ask(t, "Write", `{"file_path":%q}`, w.dir+"/new/a"), w.ask(t, "Edit", `{"file_path":%q}`, w.dir+"/.gitignore")},
		{w.ask(t, "Write", `{"file_path":"/f","content":"a"}`)},
		{w.ask(t, "Write", `{"file_path":"/f","content":"b"}`)},
		{w.ask(t, "Read", `{"file_path":%q}`, w.dir+"/new/a")},
		{fetch("https://example.com/a"), fetch("HTTP://Example.com?b")},
		{fetch("https://example.com:8443/a")},
		{fetch("https://example.com.example.org/a")},
		{fetch("https://example.com@example.org/a")},
		{fetch(`https://example.org\@example.com/a`)},
	}
	seen := map[string]bool{}
	for _, group := range groups {
		for _, approval := range group {
			assert.Equal(t, group[0].GetGrant(), approval.GetGrant(), approval)
			assert.Len(t, approval.GetGrant(), 64)
		}
		assert.False(t, seen[group[0].GetGrant()], group[0])
		seen[group[0].GetGrant()] = true
	}
}

func TestTheGrantForEditsCoversOrdinaryFilesOnly(t *testing.T) {
	w := newWorkspace(t)
	for link, target := range map[string]string{
		"up": "..", "dangling": "../not-yet", "hook": ".git/hooks/pre-commit", "loop": "loop", "alias": "src",
		"AGENTS.md": "notes.md", "hooks": w.dir + "/.git/hooks", "sly": "hooks/../config",
	} {
		require.NoError(t, os.Symlink(target, filepath.Join(w.dir, link)))
	}

	for _, path := range []string{"a.go", "src/new/b.go", "alias/c.go", "up/work/d.go", "..e", ".github/f"} {
		assert.True(t, w.ordinaryFile(w.dir+"/"+path), path)
	}
	for _, path := range []string{
		"../a", "../work2/a", "up/a", "dangling", "hook", "hooks/x", "sly", "hooks/../config", "loop", "home/.profile",
		".git", ".git/config", ".GIT/config", "sub/.git/config", ".claude/settings.json", ".mcp.json", "CLAUDE.md", "AGENTS.md",
	} {
		assert.False(t, w.ordinaryFile(w.dir+"/"+path), path)
	}
	assert.False(t, w.ordinaryFile("a.go"))
}
