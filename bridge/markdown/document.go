// Package markdown holds the one tree that every platform's messages are rendered from.
//
// An agent's answer is parsed into a Document. Parley's own messages are built as Documents, so text
// from users and agents never passes through a parser and stays text.
package markdown

// Document is a sequence of blocks. Nesting in quotes and lists is flattened into each block, so
// that a document can be cut between any two blocks, or inside one, and both halves stay valid.
type Document []Block

// Kind is the kind of a block.
type Kind uint8

// The kinds of block.
const (
	KindParagraph Kind = iota
	KindHeading
	KindCode
	KindTable
	KindRule
)

// Block is a paragraph, heading, code block, table or rule.
type Block struct {
	Kind Kind
	// Quoted puts the block in a block quote.
	Quoted bool
	// Depth is how many lists the block is in.
	Depth int
	// Marker opens a list item: "•", "3.", "☐" or "☑". An item's later blocks have none.
	Marker string
	// Tight joins the block to the one before it with a line break rather than a blank line.
	Tight bool

	// Spans is the content of a paragraph or heading. A code block has one span, with no style.
	Spans []Span
	// Level is a heading's level, from 1.
	Level int
	// Language is a code block's language.
	Language string
	// Table is the content of a table.
	Table *Table
}

// Table is a header row followed by body rows, all as wide as Align.
type Table struct {
	Align []Align
	Rows  [][]Cell
}

// Cell is the content of one table cell.
type Cell []Span

// Align is the alignment of a table column.
type Align uint8

// The alignments of a column.
const (
	AlignLeft Align = iota
	AlignCenter
	AlignRight
)

// Style is a set of inline styles.
type Style uint8

// The inline styles.
const (
	StyleBold Style = 1 << iota
	StyleItalic
	StyleStrike
	StyleCode
)

// Span is a run of literal text: escapes and entities are already resolved.
type Span struct {
	Text  string
	Style Style
	// URL makes the span a link. It is always http, https or mailto.
	URL string
}

// Text returns a span with no style.
func Text(text string) Span { return Span{Text: text} }

// Bold returns a bold span.
func Bold(text string) Span { return Span{Text: text, Style: StyleBold} }

// Italic returns an italic span.
func Italic(text string) Span { return Span{Text: text, Style: StyleItalic} }

// Code returns a span of inline code.
func Code(text string) Span { return Span{Text: text, Style: StyleCode} }

// Paragraph returns a block that follows a blank line.
func Paragraph(spans ...Span) Block { return Block{Spans: spans} }

// Line returns a block that follows a line break.
func Line(spans ...Span) Block { return Block{Spans: spans, Tight: true} }

// CodeBlock returns a block that shows code exactly.
func CodeBlock(language, code string) Block {
	return Block{Kind: KindCode, Language: language, Spans: []Span{{Text: code}}}
}
