package markdown

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"
)

const (
	// phoneWidth is how many monospace columns a phone shows before it wraps.
	phoneWidth = 40
	// maxLabel is the longest header, in bytes, that records repeat.
	maxLabel = 120
	gridGap  = " | "
)

var (
	// monospace measures text the same way whatever the process's locale.
	monospace = &runewidth.Condition{StrictEmojiNeutral: true}
	oneLine   = strings.NewReplacer("\n", " ", "\r", " ", "\t", " ")
)

// WithoutTables returns a copy of doc for a platform that has no tables; call it before Split.
// A table becomes a code block holding its Grid if that fits a phone and it has no links, which
// could not be followed there. Otherwise it becomes its Records.
func WithoutTables(doc Document) Document {
	out := make(Document, 0, len(doc))
	for _, b := range doc {
		switch {
		case b.Kind != KindTable:
			out = append(out, b)
		case b.Table.suitsGrid():
			out = append(out, b.replacedBy(Document{CodeBlock("", b.Table.Grid())})...)
		default:
			out = append(out, b.replacedBy(b.Table.Records())...)
		}
	}
	return out
}

// replacedBy puts blocks in b's place: in its quote and list, and after its marker.
func (b Block) replacedBy(blocks Document) Document {
	if len(blocks) == 0 {
		blocks = Document{{}}
	}
	for i := range blocks {
		blocks[i].Quoted, blocks[i].Depth = b.Quoted, b.Depth
	}
	blocks[0].Marker, blocks[0].Tight = b.Marker, b.Tight
	return blocks
}

func (t *Table) suitsGrid() bool {
	for _, row := range t.Rows {
		for _, cell := range row {
			if slices.ContainsFunc(cell, func(span Span) bool { return span.URL != "" }) {
				return false
			}
		}
	}
	total := -len(gridGap)
	for _, width := range t.widths() {
		total += width + len(gridGap)
	}
	return total <= phoneWidth
}

func (c Cell) gridText() string { return oneLine.Replace(textOf(unlinked(c))) }

func (t *Table) widths() []int {
	widths := make([]int, len(t.Align))
	for _, row := range t.Rows {
		for i, cell := range row {
			widths[i] = max(widths[i], monospace.StringWidth(cell.gridText()))
		}
	}
	return widths
}

// Grid lays the table out for a monospace font, with the destinations of links in parentheses.
func (t *Table) Grid() string {
	widths := t.widths()
	texts := make([]string, len(widths))
	var lines []string
	for _, row := range t.Rows {
		for i, cell := range row {
			texts[i] = t.Align[i].pad(cell.gridText(), widths[i])
		}
		if lines = append(lines, strings.TrimRight(strings.Join(texts, gridGap), " ")); len(lines) == 1 {
			for i, width := range widths {
				texts[i] = strings.Repeat("-", width)
			}
			lines = append(lines, strings.Join(texts, "-+-"))
		}
	}
	return strings.Join(lines, "\n")
}

func (a Align) pad(text string, width int) string {
	spare, left := width-monospace.StringWidth(text), 0
	switch a {
	case AlignCenter:
		left = spare / 2
	case AlignRight:
		left = spare
	case AlignLeft:
	}
	return strings.Repeat(" ", left) + text + strings.Repeat(" ", spare-left)
}

// Records returns a paragraph of "Header: value" lines for each row. Empty cells are left out after
// the first row. A header too long to repeat is shown once, and then goes by its column's number.
func (t *Table) Records() Document {
	if len(t.Rows) == 0 {
		return nil
	}
	var doc Document
	labels := make([][]Span, len(t.Align))
	for i, header := range t.Rows[0] {
		if labels[i] = styled(header, StyleBold); len(textOf(unlinked(header))) > maxLabel {
			labels[i] = []Span{Bold("#" + strconv.Itoa(i+1))}
			doc = append(doc, Paragraph(merge(appendField(nil, labels[i], header))...))
		}
	}
	body := t.Rows[1:]
	if len(body) == 0 {
		body = [][]Cell{make([]Cell, len(labels))}
	}
	for r, row := range body {
		var spans []Span
		for i, cell := range row {
			if r == 0 || !allBlank(cell) {
				spans = appendField(spans, labels[i], cell)
			}
		}
		if len(spans) > 0 {
			doc = append(doc, Paragraph(merge(spans)...))
		}
	}
	return doc
}

func appendField(record, label, value []Span) []Span {
	if len(record) > 0 && len(label)+len(value) > 0 {
		record = append(record, Text("\n"))
	}
	if record = append(record, label...); len(label) > 0 {
		if record = append(record, Text(":")); len(value) > 0 {
			record = append(record, Text(" "))
		}
	}
	return append(record, value...)
}
