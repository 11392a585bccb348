// Package resume writes and reads the line under each answer that names its session.
package resume

import (
	"cmp"
	"regexp"
	"strings"
)

// flags holds the engines whose own word for resuming is not --resume.
var flags = map[string]string{"codex": "resume", "opencode": "--session", "pi": "--session"}

// Phones turn two hyphens into a dash, and copying brings the backticks along.
var line = regexp.MustCompile("^[\\s`]*([A-Za-z0-9-]+)\\s+(?:--|—|–)?(?i:resume|session)[\\s=]+([\\w.:-]{6,256})[\\s`]*$")

// Session is one session of one engine.
type Session struct {
	Engine, ID string
}

// Line returns the command that continues a session, in the engine's own form.
func Line(engine, id string) string {
	return engine + " " + cmp.Or(flags[engine], "--resume") + " " + id
}

// Cut returns the session that the first or last line of a text names, and the text without that line.
// A line within the text, or one for a program that is no engine, is just text.
func Cut(text string, isEngine func(string) bool) (session Session, rest string, found bool) {
	text = strings.TrimSpace(text)
	first, afterFirst, _ := strings.Cut(text, "\n")
	lastStart := strings.LastIndexByte(text, '\n') + 1
	for _, candidate := range [][2]string{{text[lastStart:], text[:lastStart]}, {first, afterFirst}} {
		// Every engine's ids have a digit or an underscore, which "claude resume working" does not.
		match := line.FindStringSubmatch(candidate[0])
		if match != nil && isEngine(strings.ToLower(match[1])) && strings.ContainsAny(match[2], "0123456789_") {
			return Session{Engine: strings.ToLower(match[1]), ID: match[2]}, strings.TrimSpace(candidate[1]), true
		}
	}
	return Session{}, text, false
}
