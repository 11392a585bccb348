package discord

import (
	"regexp"
	"strings"

	"github.com/dlclark/regexp2"

	"github.com/parley-operator/parley/hack/emulator"
)

// pingPattern finds mentions wherever they are. It is not known that Discord's server honours escapes.
var pingPattern = regexp.MustCompile(`@everyone|@here|<@[!&]?\d+>`)

// rule is one form of markup. At each position Discord's client takes the first rule that matches.
type rule struct {
	// starts holds the characters that a match can begin with.
	starts    string
	lineStart bool
	pattern   *regexp2.Regexp
	show      func(r *reader, groups []string)
}

func newRule(starts string, lineStart bool, pattern string, show func(*reader, []string)) rule {
	return rule{starts, lineStart, regexp2.MustCompile(`\A(?:`+pattern+`)`, regexp2.Singleline), show}
}

var (
	rules = []rule{
		newRule(" #", true, ` *#{1,3}\s+([^\n]+?)#*(?= *(?:\n|\z))`, (*reader).styled),
		newRule(" -", true, ` *-# +([^\n]+)`, (*reader).styled),
		newRule("`", false, "```(?:[\\w+.#-]+\\n)?\\n*([^\\n].*?)\\n*```", (*reader).codeBlock),
		newRule(" >", true, ` *>>> (.*)| *> [^\n]*(?:\n *> [^\n]*)*`, (*reader).quote),
		newRule(" *-0123456789", true, `( *)(?:[*-]|([0-9]+\.)) +(?=[^\n])`, (*reader).listItem),
		newRule(`\`, false, `\\([^0-9A-Za-z\s])`, (*reader).escaped),
		newRule("<", false, `<([^: >]+:/[^ >]+|[^\s<>@]+@[^\s<>@]+\.[^\s<>@]+)>`, (*reader).url),
		newRule("hs", false, `((?:https?|steam)://[^\s<]+[^<.,:;"'\]\s])`, (*reader).url),
		newRule("[", false, `\[((?:\[[^\]]*\]|[^\[\]])*)\]\(\s*(<?)(https?://(?:\([^)]*\)|[^\s\\()])*?)>?\s*\)`, (*reader).masked),
		newRule("*", false, `\*(?=\S)((?:\*\*|\\.|\s+(?:\\.|[^\s*\\]|\*\*)|[^\s*\\])+?)\*(?!\*)`, (*reader).styled),
		newRule("*", false, `\*\*((?:\\.|[^\\])+?)\*\*(?!\*)`, (*reader).styled),
		newRule("_", false, `__((?:\\.|[^\\])+?)__(?!_)`, (*reader).styled),
		newRule("_", false, `_((?:__|\\.|[^\\_])+?)_\b`, (*reader).styled),
		newRule("~", false, `~~(.+?)~~(?!_)`, (*reader).styled),
		newRule("`", false, "(`+)(.*?[^`])\\1(?!`)", (*reader).inlineCode),
		// Spoilers, mentions, times and emoji all show something other than what was written.
		newRule("|<:", false, `\|\|.+?\|\||<(?:@[!&]?|#|t:|a?:\w+:)[0-9]+>|:[a-z_]+:`, (*reader).replaced),
	}
	quoteMarker = regexp.MustCompile(`(?m)^ *> ?`)
)

// reader shows a message as Discord's client does.
type reader struct {
	rules   []rule
	text    strings.Builder
	content emulator.Content
	// inLabel is true in the label of a link, where backslashes are text.
	inLabel bool
}

func show(source string) emulator.Content {
	r := &reader{rules: rules}
	r.read(source)
	r.content.Text = strings.ReplaceAll(r.text.String(), "\u200B", "")
	return r.content
}

func (r *reader) read(source string) {
	runes := []rune(source)
	for at := 0; at < len(runes); {
		taken := r.markup(runes[at:], at == 0 || runes[at-1] == '\n')
		if taken == 0 {
			r.text.WriteRune(runes[at])
			taken = 1
		}
		at += taken
	}
}

// markup shows the markup that rest begins with, if any, and returns its length.
func (r *reader) markup(rest []rune, lineStart bool) int {
	for _, rule := range r.rules {
		if !strings.ContainsRune(rule.starts, rest[0]) || rule.lineStart && !lineStart || r.inLabel && rest[0] == '\\' {
			continue
		}
		match, _ := rule.pattern.FindRunesMatch(rest) // It fails only on a timeout, and there is none.
		if match == nil {
			continue
		}
		var groups []string
		for _, group := range match.Groups() {
			groups = append(groups, group.String())
		}
		r.content.Formatted = r.content.Formatted || rest[0] != '\\'
		rule.show(r, groups)
		return match.Length
	}
	return 0
}

func (r *reader) escaped(groups []string) { r.text.WriteString(groups[1]) }

func (r *reader) styled(groups []string) { r.read(groups[1]) }

func (r *reader) replaced([]string) { r.text.WriteRune('\uFFFC') }

func (r *reader) quote(groups []string) {
	if groups[1] != "" {
		r.read(groups[1])
		return
	}
	r.read(quoteMarker.ReplaceAllString(groups[0], ""))
}

func (r *reader) listItem(groups []string) {
	if groups[2] == "" {
		groups[2] = "•"
	}
	r.text.WriteString(groups[1] + groups[2] + " ")
}

func (r *reader) codeBlock(groups []string) { r.code(groups[1]) }

func (r *reader) inlineCode(groups []string) {
	code := groups[2]
	if strings.HasPrefix(strings.TrimLeft(code, " "), "`") {
		code = strings.TrimPrefix(code, " ")
	}
	if strings.HasSuffix(strings.TrimRight(code, " "), "`") {
		code = strings.TrimSuffix(code, " ")
	}
	r.code(code)
}

func (r *reader) code(code string) {
	r.text.WriteString(code)
	r.content.Code = append(r.content.Code, code)
}

func (r *reader) url(groups []string) {
	r.text.WriteString(groups[1])
	r.link(groups[1], strings.HasPrefix(groups[0], "<"))
}

// masked shows a link whose label holds a URL as it was written, so that it cannot mislead.
func (r *reader) masked(groups []string) {
	if r.inLabel || strings.Contains(groups[1], "://") {
		r.text.WriteString(groups[0])
		return
	}
	r.inLabel = true
	r.read(groups[1])
	r.inLabel = false
	r.link(groups[3], groups[2] == "<")
}

func (r *reader) link(target string, bracketed bool) {
	r.content.Links = append(r.content.Links, target)
	if !bracketed {
		r.content.Fetches = append(r.content.Fetches, target)
	}
}
