package model

import (
	"fmt"
	"regexp"
	"strings"
)

// scriptTool is how Codex's newer models use most tools: they write JavaScript that calls them.
const scriptTool = "exec"

var (
	toolHeading = regexp.MustCompile("(?m)^### `(\\w+)`")
	scriptCall  = regexp.MustCompile(`(?m)^const result = await tools\.(\w+)\(`)
	// preamble matches what Codex puts before the output of a command or script.
	preamble = regexp.MustCompile(`^(?:Script |Chunk ID: |Exit code: |Wall time)(?s:.*?)\nOutput:\n*`)
	failure  = regexp.MustCompile(`^Script failed|(?:exited with code|Exit code:) [^0]|^\w+ failed|rejected by user|^aborted by user`)
)

// scriptedTools names the tools that an offer makes available to scripts.
func scriptedTools(tool offer) []string {
	var names []string
	if tool.Name == scriptTool {
		for _, heading := range toolHeading.FindAllStringSubmatch(tool.Description, -1) {
			names = append(names, heading[1])
		}
	}
	return names
}

// inScript returns a call of the script tool that makes the given call and prints its result. It asks Codex to wait
// for that, which would otherwise leave the script to be polled if an approval takes 30 seconds.
func inScript(call Call) Call {
	return newCall(scriptTool, fmt.Sprintf("// @exec: {\"yield_time_ms\": 86400000}\n"+
		"const result = await tools.%s(%s);\n"+
		"text(result?.output ?? result);\n"+
		"if (result?.exit_code) throw `exit code ${result.exit_code}`;",
		strings.ReplaceAll(call.Tool, ".", "__"), call.Input))
}

// calledByScript names the tool that a script from inScript calls. It is empty for any other text.
func calledByScript(script string) string {
	if match := scriptCall.FindStringSubmatch(script); match != nil {
		return match[1]
	}
	return ""
}

// codexResult returns a tool's output without Codex's preamble, and whether Codex reports a failure.
func codexResult(output string) (string, bool) {
	if head := preamble.FindString(output); head != "" {
		return output[len(head):], failure.MatchString(head)
	}
	return output, failure.MatchString(output)
}
