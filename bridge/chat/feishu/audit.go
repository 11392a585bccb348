package feishu

import (
	"slices"
	"strings"

	"github.com/parley-operator/parley/bridge/chat"
	"github.com/parley-operator/parley/bridge/markdown"
)

const maskNotice = "Feishu refused this message as sensitive, so each at sign is written as [at]."

// pastAudit shows a message, and once more without at signs if an organization's audit refuses it, as it
// may for a mail address. The audit sees through invisible characters. A request for approval is never
// altered, since people decide on its exact text.
func pastAudit(msg chat.Outgoing, show func(chat.Outgoing) error) error {
	err := show(msg)
	if !refusedWith(err, codeAudit) || msg.Exact || !strings.Contains(markdown.Plain(msg.Content), "@") {
		return err
	}
	msg.Content = append(masked(msg.Content), markdown.Paragraph(markdown.Text(maskNotice)))
	msg.Footer++
	return show(msg)
}

func masked(doc markdown.Document) markdown.Document {
	doc = slices.Clone(doc)
	for i, block := range doc {
		doc[i].Spans = maskedSpans(block.Spans)
		if block.Kind != markdown.KindTable {
			continue
		}
		rows := slices.Clone(block.Table.Rows)
		for r := range rows {
			rows[r] = slices.Clone(rows[r])
			for c, cell := range rows[r] {
				rows[r][c] = maskedSpans(cell)
			}
		}
		doc[i].Table = &markdown.Table{Align: block.Table.Align, Rows: rows}
	}
	return doc
}

// maskedSpans shows a link as text if its destination has to change.
func maskedSpans(spans []markdown.Span) []markdown.Span {
	spans = slices.Clone(spans)
	for i, span := range spans {
		if strings.Contains(span.URL, "@") {
			span.Text, span.URL = markdown.Plain(markdown.Document{markdown.Paragraph(span)}), ""
		}
		span.Text = strings.ReplaceAll(span.Text, "@", "[at]")
		spans[i] = span
	}
	return spans
}
