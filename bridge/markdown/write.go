package markdown

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Dialect is what differs among the platforms that take Markdown text. Its zero value has only
// styles, links, lists, quotes and code.
type Dialect struct {
	// Escape makes text within one line literal. If nil, the function Escape does. It is never given
	// code or URLs, and is the place to disarm mentions.
	Escape func(text string) string
	// Link writes a link. If nil, the function Link does. The label is Markdown already, and is
	// empty if the link shows its own URL.
	Link func(label, url string) string
	// Headings is the deepest level of heading. Deeper ones are written in bold.
	Headings int
	// Tables is whether there are tables. If not, they are written as WithoutTables makes them.
	Tables bool
	// Tasks is whether "- [x]" is drawn as a box. If not, a box follows the bullet as text.
	Tasks bool
}

// Write returns doc as Markdown in which literal text stays literal. Where Markdown cannot put a
// style exactly, as on punctuation that touches a word, the style gives way and the text does not.
func Write(doc Document, dialect Dialect) string {
	if dialect.Escape == nil {
		dialect.Escape = Escape
	}
	if dialect.Link == nil {
		dialect.Link = Link
	}
	if !dialect.Tables {
		doc = WithoutTables(doc)
	}
	w := writer{dialect: dialect}
	for _, b := range doc {
		if b.Kind == KindRule || b.Kind == KindHeading && b.Level > dialect.Headings {
			b = b.asParagraph()
		}
		if (b.Marker == markerTodo || b.Marker == markerDone) && b.Kind != KindParagraph {
			// Only a paragraph can follow a box.
			w.block(b.replacedBy(nil)[0])
			b.Marker, b.Tight = "", true
		}
		if !b.blank() {
			w.block(b)
		}
	}
	return strings.TrimSuffix(w.out.String(), "\n")
}

type writer struct {
	dialect  Dialect
	out      strings.Builder
	previous Block
	// items are the list items that are open. A part may start deep in a list, so their depths can skip.
	items []item
}

type item struct {
	depth int
	// opener is "- ", "3. " or "3) ".
	opener string
	number int
}

func (w *writer) block(b Block) {
	if b.Quoted != w.previous.Quoted {
		w.items = nil
	}
	sibling := w.closeItems(b)
	// Tables, quotes and items take in the text that directly follows them.
	apart := !b.Tight || b.Kind == KindTable || w.previous.Kind == KindTable ||
		w.previous.Quoted && !b.Quoted || sibling.opener != "" && b.Marker == ""
	quote, indent := "", ""
	if b.Quoted {
		quote = "> "
	}
	for _, open := range w.items {
		indent += strings.Repeat(" ", len(open.opener))
	}
	first, lines := indent, w.content(b)
	if b.Marker != "" {
		open, interrupts := sibling.next(b)
		w.items, apart = append(w.items, open), apart || !interrupts
		first, indent = indent+open.opener+w.box(b.Marker), indent+strings.Repeat(" ", len(open.opener))
	}
	if apart && w.out.Len() > 0 {
		if b.Quoted && w.previous.Quoted {
			w.out.WriteByte('>')
		}
		w.out.WriteByte('\n')
	}
	for _, line := range lines {
		w.out.WriteString(quote + first + line + "\n")
		first = indent
	}
	w.previous = b
}

// closeItems ends the items that b is not in, and returns the outermost of them.
func (w *writer) closeItems(b Block) item {
	i := slices.IndexFunc(w.items, func(open item) bool {
		return open.depth > b.Depth || open.depth == b.Depth && b.Marker != ""
	})
	if i < 0 {
		return item{}
	}
	closed := w.items[i]
	w.items = w.items[:i]
	return closed
}

// next returns the item that b opens after sibling, and whether it can directly follow a line of text.
func (sibling item) next(b Block) (open item, interrupts bool) {
	number, err := strconv.Atoi(strings.TrimSuffix(b.Marker, "."))
	if err != nil {
		return item{depth: b.Depth, opener: "- "}, true
	}
	// A list counts on from its first number, so a jump needs the other delimiter to start a new one.
	ordered := len(sibling.opener) > len("- ")
	follows := ordered && number == sibling.number+1
	delimiter := ". "
	if ordered && strings.HasSuffix(sibling.opener, ") ") == follows {
		delimiter = ") "
	}
	return item{depth: b.Depth, opener: strconv.Itoa(number) + delimiter, number: number}, follows || number == 1
}

func (w *writer) box(marker string) string {
	switch {
	case marker != markerTodo && marker != markerDone:
		return ""
	case !w.dialect.Tasks:
		return marker + " "
	case marker == markerDone:
		return "[x] "
	default:
		return "[ ] "
	}
}

// content returns a block's lines, without its quote, indentation and marker.
func (w *writer) content(b Block) []string {
	spans := slices.Clone(b.Spans)
	for i := range spans {
		spans[i].Text = lineEndings.Replace(spans[i].Text)
	}
	switch {
	case b.Kind == KindTable && len(b.Table.Rows) > 0:
		return w.table(b.Table)
	case allBlank(spans):
		// An item with nothing in it would underline the line above, or lose the blocks below.
		return []string{noBreakSpace}
	case b.Kind == KindCode:
		return fenced(b.Language, textOf(spans))
	case b.Kind == KindHeading:
		return []string{strings.Repeat("#", max(b.Level, 1)) + " " + w.inline(onOneLine(spans), false)}
	}
	for link := range runs(spans, urlOf) {
		if link[0].URL != "" {
			copy(link, onOneLine(link))
		}
	}
	var lines []string
	for _, line := range splitLines(spans) {
		// A blank line would end the paragraph, and with it an item that has no text yet.
		if text := w.inline(line, false); text != "" || len(lines) > 0 {
			lines = append(lines, text)
		}
	}
	return lines
}

var languageName = regexp.MustCompile(`^[\w+#.-]{1,32}`)

func fenced(language, code string) []string {
	fence := backticksAround(code, 3)
	return slices.Concat([]string{fence + languageName.FindString(language)},
		strings.Split(strings.TrimSuffix(code, "\n"), "\n"), []string{fence})
}

// backticksAround returns a run of at least atLeast backticks that is longer than any in code.
func backticksAround(code string, atLeast int) string {
	run := 0
	for i := range len(code) {
		if run++; code[i] != '`' {
			run = 0
		}
		atLeast = max(atLeast, run+1)
	}
	return strings.Repeat("`", atLeast)
}

var delimiterCells = [...]string{AlignLeft: "---", AlignCenter: ":-:", AlignRight: "--:"}

func (w *writer) table(t *Table) []string {
	var lines []string
	texts := make([]string, len(t.Align))
	endRow := func() { lines = append(lines, "| "+strings.Join(texts, " | ")+" |") }
	for r, row := range t.Rows {
		for i, cell := range row {
			texts[i] = w.inline(onOneLine(cell), true)
		}
		if endRow(); r == 0 {
			for i, align := range t.Align {
				texts[i] = delimiterCells[align]
			}
			endRow()
		}
	}
	return lines
}

func onOneLine(spans []Span) []Span {
	spans = slices.Clone(spans)
	for i := range spans {
		spans[i].Text = oneLine.Replace(spans[i].Text)
	}
	return spans
}
