package markdown

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Goldmark takes quadratic time on some input. These limits keep it linear; past them, markup is
// shown as it was written.
const (
	// maxNesting is how many quotes and lists a block can be in.
	maxNesting = 12
	// maxMarks is how many inline marks are read in one paragraph, heading or cell.
	maxMarks = 2000
	// linesPerMark is how many lines of a paragraph make each of its links cost one more mark.
	linesPerMark = 100
	// maxLines is the longest paragraph in which link definitions are read.
	maxLines = 500
	// baseAllowance, plus the source's length, pays for what is repeated without being written out:
	// the destinations of reference links, the cells of tables and the lists around blank lines.
	baseAllowance = 64 << 10
)

var grammar = parser.NewParser(
	parser.WithBlockParsers(
		util.Prioritized(parser.NewSetextHeadingParser(), 1),
		util.Prioritized(parser.NewThematicBreakParser(), 2),
		util.Prioritized(containerParser{parser.NewListParser()}, 3),
		util.Prioritized(parser.NewListItemParser(), 4),
		util.Prioritized(parser.NewCodeBlockParser(), 5),
		util.Prioritized(parser.NewATXHeadingParser(), 6),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 7),
		util.Prioritized(containerParser{parser.NewBlockquoteParser()}, 8),
		util.Prioritized(parser.NewHTMLBlockParser(), 9),
		util.Prioritized(parser.NewParagraphParser(), 10),
	),
	parser.WithInlineParsers(parser.DefaultInlineParsers()...),
	parser.WithInlineParsers(
		util.Prioritized(markCounter{}, 1),
		util.Prioritized(taskParser{extension.NewTaskCheckBoxParser()}, 2),
		util.Prioritized(extension.NewStrikethroughParser(), 500),
	),
	parser.WithParagraphTransformers(
		util.Prioritized(definitionTransformer{}, 1),
		util.Prioritized(tableTransformer{}, 2),
	),
)

// budget is the context of one parse.
type budget struct {
	parser.Context
	allowance int
	// marks counts the inline marks read in block.
	block ast.Node
	marks int
	// used holds the destinations of the definitions that links refer to, by label.
	used map[string][]byte
}

func newBudget(source []byte) *budget {
	return &budget{Context: parser.NewContext(), allowance: baseAllowance + len(source), used: map[string][]byte{}}
}

func (b *budget) spend(n int) bool {
	if n > b.allowance {
		return false
	}
	b.allowance -= n
	return true
}

func (b *budget) Reference(label string) (parser.Reference, bool) {
	ref, ok := b.Context.Reference(label)
	if !ok || !b.spend(len(ref.Destination())) {
		return nil, false
	}
	b.used[label] = ref.Destination()
	return ref, true
}

// containerParser bounds the parser of quotes or lists.
type containerParser struct{ parser.BlockParser }

func (p containerParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for node := parent; node != nil; node = node.Parent() {
		if node.Kind() == ast.KindListItem || node.Kind() == ast.KindBlockquote {
			depth++
		}
	}
	if depth >= maxNesting {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

func (p containerParser) Continue(node ast.Node, reader text.Reader, pc parser.Context) parser.State {
	if line, _ := reader.PeekLine(); util.IsBlank(line) && !pc.(*budget).spend(1) {
		return parser.Close
	}
	return p.BlockParser.Continue(node, reader, pc)
}

// markCounter sees every inline mark first. At the limit it takes the rest of the block as it is.
type markCounter struct{}

func (markCounter) Trigger() []byte { return []byte("*_~`[]<") }

func (markCounter) Parse(parent ast.Node, reader text.Reader, pc parser.Context) ast.Node {
	b := pc.(*budget)
	if b.block != parent {
		b.block, b.marks = parent, 0
	}
	line, _ := reader.PeekLine()
	switch line[0] {
	case '*', '_': // Each one of a run can open a level of emphasis.
		b.marks += len(line) - len(bytes.TrimLeft(line, string(line[:1])))
	case ']': // Goldmark walks all of the block's lines to close a link.
		b.marks += 1 + parent.Lines().Len()/linesPerMark
	default:
		b.marks++
	}
	if b.marks <= maxMarks {
		return nil
	}
	var rest []byte
	for ; line != nil; line, _ = reader.PeekLine() {
		rest = append(rest, line...)
		reader.AdvanceLine()
	}
	return ast.NewString(rest)
}

// taskParser leaves "[x](destination)" to the link parser, which goldmark's own does not.
type taskParser struct{ parser.InlineParser }

func (p taskParser) Parse(parent ast.Node, reader text.Reader, pc parser.Context) ast.Node {
	if line, _ := reader.PeekLine(); len(line) > len("[x]") && !util.IsSpace(line[len("[x]")]) {
		return nil
	}
	return p.InlineParser.Parse(parent, reader, pc)
}

// definitionTransformer bounds the reading of link definitions.
type definitionTransformer struct{}

func (definitionTransformer) Transform(node *ast.Paragraph, reader text.Reader, pc parser.Context) {
	if node.Lines().Len() <= maxLines {
		parser.LinkReferenceParagraphTransformer.Transform(node, reader, pc)
	}
}

// tableTransformer bounds the cells that goldmark pads rows with, and keeps those that it drops.
type tableTransformer struct{}

func (tableTransformer) Transform(node *ast.Paragraph, reader text.Reader, pc parser.Context) {
	source, lines, columns := reader.Source(), node.Lines(), 0
	for _, segment := range lines.Sliced(0, lines.Len()) {
		if line := segment.Value(source); len(bytes.Trim(line, "|:- \t\n\v\f")) == 0 {
			columns = max(columns, bytes.Count(line, []byte("|")))
		}
	}
	if !pc.(*budget).spend(columns * lines.Len()) {
		return
	}
	parent := node.Parent()
	extension.NewTableParagraphTransformer().Transform(node, reader, pc)
	table := node.NextSibling()
	if node.Parent() == nil {
		table = lastTable(parent)
	}
	if table, ok := table.(*east.Table); ok {
		for row := range children(table) {
			extendToLineEnd(row.LastChild().Lines(), source)
		}
	}
}

// lastTable finds the table that has just replaced a paragraph. The block that ended the paragraph
// may already follow it.
func lastTable(parent ast.Node) ast.Node {
	node := parent.LastChild()
	for node != nil && node.Kind() != east.KindTable {
		node = node.PreviousSibling()
	}
	return node
}

// extendToLineEnd gives a row's last cell whatever follows it. Surplus cells mostly come from a
// pipe that was meant as text, so the pipes are kept too.
func extendToLineEnd(cell *text.Segments, source []byte) {
	if cell.Len() == 0 {
		return
	}
	start := cell.At(0).Start
	line, _, _ := bytes.Cut(source[start:], []byte("\n"))
	if line = util.TrimRightSpace(line); !bytes.HasSuffix(line, []byte(`\|`)) {
		line = util.TrimRightSpace(bytes.TrimSuffix(line, []byte("|")))
	}
	cell.Set(0, text.NewSegment(start, start+len(line)))
}
