package feishu

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/parley-operator/parley/bridge/chat"
	"github.com/parley-operator/parley/bridge/markdown"
)

var dialect = markdown.Dialect{Escape: escape, Link: link, Headings: 6, Tables: true}

// special finds a backslash escape, and what would start a formula or an emoji such as :DONE:.
var special = regexp.MustCompile(`\\.|\$|:[[:alnum:]]`)

// escape makes text literal with entities, the only escapes that Feishu documents. That disarms <at>.
func escape(text string) string {
	if text = markdown.Escape(text); !strings.ContainsAny(text, `\$:`) {
		return text
	}
	return special.ReplaceAllStringFunc(text, func(match string) string {
		match = strings.TrimPrefix(match, `\`)
		return "&#" + strconv.Itoa(int(match[0])) + ";" + match[1:]
	})
}

// link shows a mail address as text, since only links to the web work in a card.
func link(label, url string) string {
	switch {
	case !strings.HasPrefix(url, "mailto:"):
		return markdown.Link(label, url)
	case label == "":
		return escape(url)
	default:
		return label + " &#40;" + escape(url) + "&#41;"
	}
}

// texts returns a message's Markdown, with that of the footer apart.
func texts(msg chat.Outgoing) (text, footer string) {
	at := max(0, len(msg.Content)-msg.Footer)
	return markdown.Write(msg.Content[:at], dialect), markdown.Write(msg.Content[at:], dialect)
}

// active finds what Feishu may act on in a post's text. It has no switch for link previews.
var active = regexp.MustCompile(`(?i)://|www\.|<at`)

// plainPost is a message without formatting or buttons, for when cards are refused.
func plainPost(msg chat.Outgoing) string {
	text := run{Tag: "text", Text: markdown.Plain(msg.Content)}
	if active.MatchString(text.Text) {
		text.Tag = "code_block"
	}
	return encode(map[string]post{"en_us": {Content: [][]run{{text}}}})
}
