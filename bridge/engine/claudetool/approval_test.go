package claudetool

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/bridge/engine/consent"
	"github.com/parley-operator/parley/bridge/wire"
)

func describe(t *testing.T, tool, text string) *wire.Approval {
	var input consent.Input
	require.NoError(t, json.Unmarshal([]byte(text), &input))
	return Approval(consent.Workspace{Dir: "/volume/workspace"}, tool, input)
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
		for _, detail := range describe(t, test.tool, test.input).GetDetails() {
			got = append(got, detail.GetLabel()+": "+detail.GetText())
		}
		assert.Equal(t, test.want, got)
	}
}

func TestOnlyWhatIsKnownToEditOrReadCountsAsThat(t *testing.T) {
	for _, test := range []struct {
		tool, input string
		want        wire.Approval_Effect
	}{
		{"Edit", `{"file_path":"/volume/workspace/a"}`, wire.Approval_EFFECT_EDIT},
		{"NotebookEdit", `{"notebook_path":"/volume/workspace/a"}`, wire.Approval_EFFECT_EDIT},
		{"NotebookEdit", `{"file_path":"/volume/workspace/a","notebook_path":"/a"}`, wire.Approval_EFFECT_ANY},
		{"Write", `{"file_path":["/volume/workspace/a"]}`, wire.Approval_EFFECT_ANY},
		{"Read", `{"file_path":"/a"}`, wire.Approval_EFFECT_READ},
		{"Grep", `{"pattern":"a","path":"/"}`, wire.Approval_EFFECT_READ},
		{"WebFetch", `{"url":"https://example.com"}`, wire.Approval_EFFECT_READ},
		{"mcp__files__Read", `{"":"a","file_path":"/volume/workspace/a"}`, wire.Approval_EFFECT_ANY},
	} {
		assert.Equal(t, test.want, describe(t, test.tool, test.input).GetEffect(), test)
	}
}
