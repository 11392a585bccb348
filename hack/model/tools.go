package model

import "slices"

// choice is one call in the words of several engines.
type choice []Call

func (choice) step() {}

// among returns the call whose tool is on offer, or else the first, which the engine will refuse.
func (c choice) among(tools []string) Call {
	return c[max(0, slices.IndexFunc(c, func(call Call) bool { return slices.Contains(tools, call.Tool) }))]
}

// Shell calls the tool for running a command, whichever engine offers it.
func Shell(command string) Step {
	return choice{
		newCall("Bash", map[string]string{"command": command}),
		newCall("bash", map[string]string{"command": command}),
		newCall("exec_command", map[string]string{"cmd": command}),
	}
}

// Plan calls the tool for the todo list, whichever engine offers it. The first items are done and the
// next is active.
func Plan(done int, items ...string) Step {
	type list = []map[string]string
	var claude, openCode, codex list
	for i, item := range items {
		status := "pending"
		if i < done {
			status = "completed"
		} else if i == done {
			status = "in_progress"
		}
		claude = append(claude, map[string]string{"content": item, "status": status, "activeForm": item})
		openCode = append(openCode, map[string]string{"content": item, "status": status, "priority": "medium"})
		codex = append(codex, map[string]string{"step": item, "status": status})
	}
	return choice{
		newCall("TodoWrite", map[string]list{"todos": claude}),
		newCall("todowrite", map[string]list{"todos": openCode}),
		newCall("update_plan", map[string]list{"plan": codex}),
	}
}
