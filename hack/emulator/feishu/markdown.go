package feishu

import (
	"html"
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
)

var (
	commonMark = goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough)).Parser()
	emoji      = regexp.MustCompile(`:[A-Z]\w*:`)
)

// richText is one markdown element being read. It is CommonMark with tables, tags and emoji names, in
// which only entities escape: a backslash is shown, and does not disarm a tag.
type richText struct {
	*layout
	source  []byte
	out     strings.Builder
	refused *refusal
}

func (l *layout) markdown(source string) *refusal {
	r := richText{layout: l, source: []byte(source)}
	before := l.tables
	r.children(commonMark.Parse(text.NewReader(r.source)))
	if l.tables > maxTablesInCard || l.tables-before > maxTablesInElement {
		return badCard(11310, "card table number over limit")
	}
	if shown := strings.TrimRight(r.out.String(), "\n"); shown != "" {
		l.texts = append(l.texts, shown)
	}
	return r.refused
}

func (r *richText) children(parent ast.Node) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		r.node(node)
		r.out.WriteString(separator(node))
	}
}

func separator(after ast.Node) string {
	switch kind := after.Kind(); {
	case after.NextSibling() == nil || after.Type() == ast.TypeInline:
		return ""
	case kind == east.KindTableCell:
		return " | "
	case kind == east.KindTableHeader, kind == east.KindTableRow, kind == ast.KindListItem, kind == ast.KindTextBlock:
		return "\n"
	default:
		return "\n\n"
	}
}

func (r *richText) node(node ast.Node) {
	r.Formatted = r.Formatted || node.Kind() != ast.KindText && node.Kind() != ast.KindParagraph
	switch node := node.(type) {
	case *ast.Text:
		raw := r.disarmed(string(node.Value(r.source)))
		if r.out.WriteString(html.UnescapeString(emoji.ReplaceAllString(raw, "🙂"))); node.SoftLineBreak() || node.HardLineBreak() {
			r.out.WriteByte('\n')
		}
	case *ast.RawHTML:
		r.disarmed(string(node.Segments.Value(r.source)))
	case *ast.HTMLBlock:
		r.disarmed(string(node.Lines().Value(r.source)))
	case *ast.CodeSpan:
		var code []byte
		for part := node.FirstChild(); part != nil; part = part.NextSibling() {
			code = append(code, part.(*ast.Text).Value(r.source)...)
		}
		r.code(string(code))
	case *ast.FencedCodeBlock, *ast.CodeBlock:
		r.code(strings.TrimSuffix(string(node.Lines().Value(r.source)), "\n"))
	case *ast.Image:
		r.refused = badCard(200570, "card contains invalid image keys")
	case *ast.AutoLink:
		r.link(string(node.URL(r.source)))
		r.out.Write(node.Label(r.source))
	case *ast.Link:
		r.link(html.UnescapeString(string(node.Destination)))
		r.children(node)
	case *east.Table:
		if r.tables++; len(node.Alignments) > maxColumns {
			r.refused = badCard(11310, "table column number over limit")
		}
		r.children(node)
	default:
		r.children(node)
	}
}

// disarmed notes the mentions in raw text, and returns it without them.
func (r *richText) disarmed(raw string) string {
	r.Pings = append(r.Pings, mentionTag.FindAllString(raw, -1)...)
	return mentionTag.ReplaceAllString(raw, "")
}

func (r *richText) code(code string) {
	r.Code = append(r.Code, code)
	r.out.WriteString(code)
}

// link notes a destination. Only those on the web work.
func (r *richText) link(to string) {
	if strings.HasPrefix(to, "http://") || strings.HasPrefix(to, "https://") {
		r.Links = append(r.Links, to)
	}
}
