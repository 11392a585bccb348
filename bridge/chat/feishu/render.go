package feishu

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/parley-operator/parley/bridge/chat"
	"github.com/parley-operator/parley/bridge/markdown"
)

const (
	// maxTextBytes leaves room, in a request of 30 KB, for the card around the text and its buttons.
	maxTextBytes = 24_000
	// maxTables is one fewer than the documented limit, at which cards are known to be refused.
	maxTables  = 3
	maxColumns = 50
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

// Split implements chat.Adapter. A part must fit as a card, and as the plain text that replaces a refused one.
func (a *adapter) Split(doc markdown.Document) []markdown.Document {
	return markdown.Split(doc, func(part markdown.Document) bool {
		tables := 0
		for _, block := range part {
			if block.Kind != markdown.KindTable {
				continue
			}
			if tables++; tables > maxTables || len(block.Table.Align) > maxColumns {
				return false
			}
		}
		return fits(markdown.Write(part, dialect)) && fits(markdown.Plain(part))
	})
}

// fits measures text as it travels: in JSON that is itself a string in JSON. No byte grows beyond seven.
func fits(text string) bool {
	return 7*len(text) < maxTextBytes || len(encode(encode(text))) <= maxTextBytes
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
