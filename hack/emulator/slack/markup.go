package slack

import (
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/parley-operator/parley/hack/emulator"
)

var (
	escapes   = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	unescapes = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">")
	// zeroWidth is what a reader cannot see.
	zeroWidth = strings.NewReplacer("\u200B", "", "\u2060", "")

	mention      = regexp.MustCompile(`<[@!][^<>]+>`)
	bareMention  = regexp.MustCompile(`\B@\w+`)
	explicitLink = regexp.MustCompile(`<(https?://[^|>]+)`)
	// address is what Slack links by itself, which takes in file names that end like a domain.
	address = regexp.MustCompile(`\bhttps?://[^\s<>]*[\w/]|\b[\w-]+(?:\.[\w-]+)*\.(?:com|org|net|io|dev|md|sh|py|rs)\b`)

	markdownParser = goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough)).Parser()
)

// typed returns what a person typed as Slack passes it on.
func typed(text string) string {
	return address.ReplaceAllStringFunc(escapes.Replace(text), func(found string) string {
		if strings.Contains(found, "://") {
			return "<" + found + ">"
		}
		return "<http://" + found + "|" + found + ">"
	})
}

// showText reads a message's text field.
func showText(markup string, detectLinks bool) emulator.Content {
	content := emulator.Content{Text: unescapes.Replace(markup), Pings: mention.FindAllString(markup, -1)}
	for _, link := range explicitLink.FindAllStringSubmatch(markup, -1) {
		content.Links = append(content.Links, link[1])
	}
	if detectLinks {
		content.Links = append(content.Links, address.FindAllString(markup, -1)...)
	}
	return content
}

// reader collects what a stream's Markdown shows.
type reader struct {
	emulator.Content
	source []byte
	out    strings.Builder
}

// showMarkdown reads a stream. Mentions count both as they were sent and as they are shown.
func showMarkdown(source string) emulator.Content {
	r := &reader{source: []byte(source)}
	_ = ast.Walk(markdownParser.Parse(text.NewReader(r.source)), r.visit) // The visitor never fails.
	shown := strings.TrimSpace(r.out.String())
	r.Pings = slices.Concat(mention.FindAllString(source, -1), mention.FindAllString(shown, -1), bareMention.FindAllString(shown, -1))
	r.Links = append(r.Links, address.FindAllString(shown, -1)...)
	r.Text, r.Fetches = zeroWidth.Replace(shown), r.Links
	return r.Content
}

func (r *reader) visit(n ast.Node, entering bool) (ast.WalkStatus, error) {
	if !entering {
		if n.Kind() == tables.KindTableCell {
			r.out.WriteByte('\t')
		} else if n.Type() == ast.TypeBlock && !strings.HasSuffix(r.out.String(), "\n") {
			r.out.WriteByte('\n')
		}
		return ast.WalkContinue, nil
	}
	switch n := n.(type) {
	case *ast.Document, *ast.Paragraph:
		return ast.WalkContinue, nil
	case *ast.Text:
		r.out.Write(util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(n.Value(r.source)))))
		if n.SoftLineBreak() || n.HardLineBreak() {
			r.out.WriteByte('\n')
		}
		return ast.WalkContinue, nil
	case *ast.CodeSpan:
		var code strings.Builder
		for child := n.FirstChild(); child != nil; child = child.NextSibling() {
			code.Write(child.(*ast.Text).Value(r.source))
		}
		return r.code(code.String())
	case *ast.FencedCodeBlock, *ast.CodeBlock, *ast.HTMLBlock:
		return r.code(strings.TrimSuffix(string(n.Lines().Value(r.source)), "\n"))
	case *ast.RawHTML:
		r.out.Write(n.Segments.Value(r.source))
	case *ast.AutoLink:
		r.out.Write(n.Label(r.source))
		r.Links = append(r.Links, string(n.URL(r.source)))
	case *ast.Link:
		r.Links = append(r.Links, string(n.Destination))
	case *ast.Image:
		r.Links = append(r.Links, string(n.Destination))
	}
	r.Formatted = true
	return ast.WalkContinue, nil
}

func (r *reader) code(code string) (ast.WalkStatus, error) {
	r.out.WriteString(code)
	r.Formatted, r.Code = true, append(r.Code, zeroWidth.Replace(code))
	return ast.WalkSkipChildren, nil
}
