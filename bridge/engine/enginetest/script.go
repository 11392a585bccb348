package enginetest

import (
	"slices"
	"strings"
	"sync/atomic"

	"github.com/parley-operator/parley/hack/model"
)

// Script is model.Demo, except that it takes those steps in answer to that prompt.
func Script(prompt string, steps ...model.Step) model.Script {
	return func(request model.Request) []model.Step {
		switch {
		case request.Prompt != prompt:
			return model.Demo(request)
		case len(request.Results) > 0:
			return []model.Step{model.Say{Text: "Done."}}
		}
		return steps
	}
}

// Sequence gives each request the next of the steps, and says "Done." when none is left. The steps may be filled in
// until the first request, as they often need the rig's paths.
func Sequence(steps *[]model.Step) model.Script {
	var served atomic.Int64
	return func(model.Request) []model.Step {
		if n := int(served.Add(1)); n <= len(*steps) {
			return (*steps)[n-1 : n]
		}
		return []model.Step{model.Say{Text: "Done."}}
	}
}

// Mentions counts a text in all that a request tells the model, since engines differ in where they put things.
func Mentions(request model.Request, text string) int {
	told := slices.Concat(request.Earlier, []string{request.System, request.Prompt})
	for _, result := range request.Results {
		told = append(told, result.Text)
	}
	return strings.Count(strings.Join(told, "\n"), text)
}

// waitFor is a command that creates the file "waiting", and ends once the named file exists.
func waitFor(name string) string {
	return "echo $$ > waiting; until [ -e " + name + " ]; do sleep 0.05; done"
}
