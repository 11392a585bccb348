package slack

import (
	"github.com/slack-go/slack"

	"github.com/parley-operator/parley/bridge/markdown"
)

// maxURL is the longest destination that Slack takes for a link.
const maxURL = 3000

func (l *layout) lines(lines []markdown.TextLine) (content []slack.RichTextSectionElement) {
	for i, line := range lines {
		if i > 0 {
			content = l.span(content, markdown.Text("\n"))
		}
		content = l.spans(content, line.Spans, 0)
	}
	return content
}

// spans appends spans with a further style. Rich text does not link a bare URL by itself.
func (l *layout) spans(content []slack.RichTextSectionElement, spans []markdown.Span, style markdown.Style) []slack.RichTextSectionElement {
	for _, span := range spans {
		span.Style |= style
		for _, piece := range markdown.LinkURLs(span) {
			content = l.span(content, piece)
		}
	}
	return content
}

func (l *layout) span(content []slack.RichTextSectionElement, span markdown.Span) []slack.RichTextSectionElement {
	if span.Text == "" {
		return content
	}
	if len(span.URL) > maxURL {
		span = markdown.Span{Text: markdown.Plain(markdown.Document{markdown.Paragraph(span)}), Style: span.Style}
	}
	var style *slack.RichTextSectionTextStyle
	if s := span.Style; s != 0 {
		style = &slack.RichTextSectionTextStyle{
			Bold: s&markdown.StyleBold != 0, Italic: s&markdown.StyleItalic != 0, Strike: s&markdown.StyleStrike != 0, Code: s&markdown.StyleCode != 0,
		}
	}
	l.weight += elementWeight + len(span.Text) + len(span.URL)
	if span.URL == "" {
		return append(content, slack.NewRichTextSectionTextElement(span.Text, style))
	}
	l.linked = true
	return append(content, slack.NewRichTextSectionLinkElement(span.URL, span.Text, style))
}

// text returns unstyled text, which must not be empty.
func (l *layout) text(text string) slack.RichTextSectionElement {
	l.weight += elementWeight + len(text)
	return slack.NewRichTextSectionTextElement(text, nil)
}
