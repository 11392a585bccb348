package markdown

import (
	"strings"
	"unicode/utf8"
)

const (
	ruleText   = "──────────"
	listIndent = "  "
)

// TextLine is one line of a laid-out document, or a whole code block.
type TextLine struct {
	// Prefix is the indentation and list marker, to be shown as it is before Spans.
	Prefix string
	// Spans is the content. It has no line break unless Code is set, and is empty in a blank line.
	Spans []Span
	// Quoted puts the line in a block quote. Consecutive quoted lines are one quote.
	Quoted bool
	// Code marks a code block, which has one span and no Prefix.
	Code bool
	// Language is a code block's language.
	Language string
}

// Lines lays a document out for a platform that has only styles, links, quotes and code blocks.
// The renderer joins the lines with line breaks. Headings become bold, rules a drawn line, and
// tables what WithoutTables makes of them.
func Lines(doc Document) []TextLine {
	var lines []TextLine
	for _, b := range WithoutTables(doc) {
		if b.blank() {
			continue
		}
		if len(lines) > 0 && !b.Tight {
			lines = append(lines, TextLine{Quoted: b.Quoted && lines[len(lines)-1].Quoted})
		}
		lines = b.appendLines(lines)
	}
	return lines
}

func (b Block) appendLines(lines []TextLine) []TextLine {
	first := strings.Repeat(listIndent, max(b.Depth, 0))
	if b.Marker != "" {
		first = strings.TrimPrefix(first, listIndent) + b.Marker + " "
	}
	if b.Marker != "" && (b.Kind == KindCode || b.Kind != KindRule && allBlank(b.Spans)) {
		lines = append(lines, TextLine{Prefix: strings.TrimSuffix(first, " "), Quoted: b.Quoted})
	}
	switch {
	case b.Kind != KindRule && allBlank(b.Spans):
		return lines
	case b.Kind == KindCode:
		return append(lines, TextLine{Spans: b.Spans, Quoted: b.Quoted, Code: true, Language: b.Language})
	}
	prefix, later := first, strings.Repeat(" ", utf8.RuneCountInString(first))
	for _, spans := range splitLines(b.asParagraph().Spans) {
		lines, prefix = append(lines, TextLine{Prefix: prefix, Spans: spans, Quoted: b.Quoted}), later
	}
	return lines
}

// asParagraph returns the paragraph that stands in for a heading or rule, and other blocks as they are.
func (b Block) asParagraph() Block {
	switch b.Kind {
	case KindHeading:
		b.Kind, b.Level, b.Spans = KindParagraph, 0, styled(b.Spans, StyleBold)
	case KindRule:
		b.Kind, b.Spans = KindParagraph, []Span{Text(ruleText)}
	default:
	}
	return b
}

// Plain returns all of a document's text, with the destinations of links in parentheses.
func Plain(doc Document) string {
	doc = WithoutTables(doc)
	for i := range doc {
		doc[i].Spans = unlinked(doc[i].Spans)
	}
	var out strings.Builder
	for i, line := range Lines(doc) {
		if i > 0 {
			out.WriteByte('\n')
		}
		text := line.Prefix + textOf(line.Spans)
		if line.Quoted && !line.Code {
			text = strings.TrimSuffix("> "+text, " ")
		}
		out.WriteString(text)
	}
	return out.String()
}
