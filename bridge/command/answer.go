package command

import "strings"

// Choice is one of the things that a button or a typed answer can ask for.
type Choice string

// The choices. Their values are in the buttons of messages already sent, so they never change.
const (
	Allow           Choice = "allow"
	AllowForSession Choice = "session"
	Deny            Choice = "deny"
	StopTurn        Choice = "stop"
)

// ParseAnswer reads text that was sent while an approval request waited: 1, 2, or 3 with an optional
// reason. A reply to the request itself always answers it, and is a denial's reason unless it is a yes.
func ParseAnswer(text string, repliesToRequest bool) (choice Choice, reason string, ok bool) {
	word, rest := firstWord(text)
	word = strings.TrimRight(word, ".,:!)。")
	switch {
	case word == "1" && rest == "":
		return Allow, "", true
	case word == "2" && rest == "":
		return AllowForSession, "", true
	case word == "3":
		return Deny, rest, true
	case !repliesToRequest:
		return "", "", false
	case rest == "" && (word == "allow" || word == "yes" || word == "y" || word == "ok"):
		return Allow, "", true
	default:
		return Deny, strings.TrimSpace(text), true
	}
}
