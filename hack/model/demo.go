package model

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

// SlowAnswer is what Demo says to "slowly", over about six seconds.
const SlowAnswer = "This answer comes a word at a time, so that there is time to watch it grow, to press Stop, " +
	"or to restart the manager. The turn runs in a pod of its own, which keeps what the agent has said " +
	"until the chat has it. Whatever happens to the manager meanwhile, the answer arrives once. That is all."

// Greeting is what Demo says to a prompt that it does not know.
const Greeting = "Hello! I am a **scripted model** behind a real coding agent. Try one of these:\n\n" +
	"- `run: uname -a` asks for your approval\n" +
	"- `what did I say` shows that I remember\n" +
	"- `slowly` streams a long answer\n" +
	"- `todo` works through a list\n\n" +
	"```go\nfmt.Println(\"hello\")\n```\n\n" +
	"| Part | Real |\n|---|---|\n| Engine | yes |\n| Model | no |"

const slowPace = 100 * time.Millisecond

var runPrompt = regexp.MustCompile(`(?is)\brun:\s*(\S.*)`)

// Demo is a script that is driven by the words in the prompt, in any letter case:
//
//	run: COMMAND     runs the command and quotes its result
//	what did I say   quotes the earlier prompts
//	slowly           says SlowAnswer
//	todo             works through a todo list
//
// To anything else it says Greeting.
func Demo(request Request) []Step {
	prompt := strings.ToLower(request.Prompt)
	switch run := runPrompt.FindStringSubmatch(request.Prompt); {
	case run != nil:
		return runCommand(strings.TrimSpace(run[1]), request.Results)
	case strings.Contains(prompt, "what did i say"):
		return []Step{Say{Text: recall(request.Earlier)}}
	case strings.Contains(prompt, "slowly"):
		return []Step{Say{Text: SlowAnswer, Pace: slowPace}}
	case strings.Contains(prompt, "todo"):
		return workThroughList(len(request.Results))
	}
	return []Step{Say{Text: Greeting}}
}

func runCommand(command string, results []Result) []Step {
	if len(results) == 0 {
		return []Step{Shell(command)}
	}
	lead := "The command printed:"
	if results[0].Failed {
		lead = "The command did not succeed:"
	}
	fence := "```"
	for strings.Contains(results[0].Text, fence) {
		fence += fence
	}
	return []Step{Say{Text: fmt.Sprintf("%s\n\n%s\n%s\n%[2]s", lead, fence, results[0].Text)}}
}

func recall(earlier []string) string {
	if len(earlier) == 0 {
		return "You have said nothing before this."
	}
	var answer strings.Builder
	answer.WriteString("You said:")
	for _, prompt := range earlier {
		answer.WriteString("\n\n> " + strings.ReplaceAll(prompt, "\n", "\n> "))
	}
	return answer.String()
}

func workThroughList(calls int) []Step {
	items := []string{"Read the code", "Make the change", "Run the tests"}
	if calls == 0 {
		return []Step{Plan(0, items...)}
	}
	if calls > len(items) {
		return []Step{Say{Text: "All three are done."}}
	}
	return []Step{Say{Text: items[calls-1] + ": done.", Pace: 2 * slowPace}, Plan(calls, items...)}
}
