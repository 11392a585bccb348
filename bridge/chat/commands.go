package chat

import (
	"slices"
	"strings"

	"golang.org/x/text/width"
)

// Command is an entry in a platform's command menu.
type Command struct {
	// Name has no leading slash.
	Name        string
	Description string
}

// Commands are those that a bot understands.
type Commands []Command

// Have reports whether one has that name, in any case.
func (c Commands) Have(name string) bool {
	return slices.ContainsFunc(c, func(command Command) bool { return strings.EqualFold(command.Name, name) })
}

// Match reports whether a word is /name or !name, in any case or width, since input methods change both unasked.
func (c Commands) Match(word string) bool {
	word = width.Fold.String(word)
	return word != "" && (word[0] == '/' || word[0] == '!') && c.Have(word[1:])
}

// Begin reports whether a text's first word matches.
func (c Commands) Begin(text string) bool {
	for word := range strings.FieldsSeq(text) {
		return c.Match(word)
	}
	return false
}
