package markdown

import (
	"bytes"
	"iter"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

const (
	markerBullet = "•"
	markerTodo   = "☐"
	markerDone   = "☑"
)

var lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "\uFFFD")

// Parse reads CommonMark with GitHub's tables, strikethrough and task lists. It accepts any input,
// half-written answers included, in linear time. What a chat cannot show as intended stays visible
// as text: HTML, the destinations of links that are not to the web or mail, and unused definitions.
func Parse(source string) Document {
	source = strings.TrimPrefix(strings.ToValidUTF8(source, "\uFFFD"), "\uFEFF")
	f := flattener{source: []byte(lineEndings.Replace(source))}
	b := newBudget(f.source)
	root := grammar.Parse(text.NewReader(f.source), parser.WithContext(b))
	f.used = b.used
	f.container(root, Block{}, false)
	return f.doc
}

// flattener turns goldmark's tree into a Document.
type flattener struct {
	source []byte
	used   map[string][]byte
	doc    Document
	// marker and tight wait for the next block.
	marker string
	tight  bool
}

// container adds the children of a node. Place holds the nesting that they are in.
func (f *flattener) container(parent ast.Node, place Block, tight bool) {
	for node := range children(parent) {
		if node != parent.FirstChild() {
			f.tight = tight
		}
		f.block(node, place)
	}
}

func (f *flattener) block(node ast.Node, b Block) {
	switch node := node.(type) {
	case *ast.Blockquote:
		b.Quoted = true
		f.container(node, b, false)
		return
	case *ast.List:
		f.list(node, b)
		return
	case *ast.Heading:
		b.Kind, b.Level, b.Spans = KindHeading, node.Level, inlines(node, f.source)
	case *ast.ThematicBreak:
		b.Kind = KindRule
	case *ast.FencedCodeBlock:
		b.Kind, b.Language, b.Spans = KindCode, string(unescape(node.Language(f.source))), f.verbatim(node)
	case *ast.CodeBlock:
		b.Kind, b.Spans = KindCode, f.verbatim(node)
	case *ast.HTMLBlock:
		if node.HasClosure() {
			node.Lines().Append(node.ClosureLine)
		}
		b.Spans = f.verbatim(node)
	case *ast.LinkReferenceDefinition:
		// "[ERROR]: timeout" is a definition too, so only those that a link shows are hidden.
		if !bytes.Equal(f.used[util.ToLinkReference(node.Label)], node.Destination) || len(node.Destination) == 0 {
			f.tight = f.tight || node.PreviousSibling() != nil && node.PreviousSibling().Kind() == node.Kind()
			b.Spans = f.verbatim(node)
		}
	case *east.Table:
		b.Kind, b.Table = KindTable, f.table(node)
	default:
		b.Spans = f.checkBox(node, inlines(node, f.source))
	}
	if !b.blank() {
		f.add(b)
	}
}

func (f *flattener) add(b Block) {
	b.Marker, b.Tight = f.marker, f.tight
	f.doc, f.marker = append(f.doc, b), ""
}

func (f *flattener) list(list *ast.List, outer Block) {
	f.addEmptyItem(outer)
	inner, number := outer, list.Start
	inner.Depth++
	for item := range children(list) {
		f.marker = markerBullet
		if list.IsOrdered() {
			f.marker = strconv.Itoa(number) + "."
			number++
		}
		f.container(item, inner, list.IsTight)
		f.addEmptyItem(inner)
		f.tight = list.IsTight
	}
}

// addEmptyItem shows a marker that no block has taken.
func (f *flattener) addEmptyItem(place Block) {
	if f.marker != "" {
		f.add(place)
		f.tight = true
	}
}

// checkBox puts a task's box in the place of its bullet, or after its number.
func (f *flattener) checkBox(paragraph ast.Node, spans []Span) []Span {
	task, ok := paragraph.FirstChild().(*east.TaskCheckBox)
	if !ok {
		return spans
	}
	box := markerTodo
	if task.IsChecked {
		box = markerDone
	}
	if f.marker != markerBullet {
		return merge(append([]Span{Text(box + " ")}, spans...))
	}
	f.marker = box
	return spans
}

func (f *flattener) verbatim(node ast.Node) []Span {
	return []Span{Text(strings.TrimSuffix(string(node.Lines().Value(f.source)), "\n"))}
}

var alignments = map[east.Alignment]Align{east.AlignCenter: AlignCenter, east.AlignRight: AlignRight}

func (f *flattener) table(node *east.Table) *Table {
	table := &Table{}
	for _, alignment := range node.Alignments {
		table.Align = append(table.Align, alignments[alignment])
	}
	for row := range children(node) {
		cells := make([]Cell, 0, len(table.Align))
		for cell := range children(row) {
			spans := inlines(cell, f.source)
			for i, span := range spans {
				// Goldmark's own pass for this takes quadratic time.
				if span.Style&StyleCode != 0 {
					spans[i].Text = strings.ReplaceAll(span.Text, `\|`, "|")
				}
			}
			cells = append(cells, spans)
		}
		table.Rows = append(table.Rows, cells)
	}
	return table
}

func children(parent ast.Node) iter.Seq[ast.Node] {
	return func(yield func(ast.Node) bool) {
		for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
			if !yield(node) {
				return
			}
		}
	}
}
