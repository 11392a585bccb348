package markdown

import (
	"bytes"
	"html"
	"net/url"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/util"
)

// inlines returns the content of a paragraph, heading or cell.
func inlines(block ast.Node, source []byte) []Span {
	r := inlineReader{source: source}
	r.children(block, 0)
	return merge(r.spans)
}

type inlineReader struct {
	source []byte
	spans  []Span
}

func (r *inlineReader) add(text string, style Style) {
	if text != "" {
		r.spans = append(r.spans, Span{Text: text, Style: style})
	}
}

func (r *inlineReader) children(parent ast.Node, style Style) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		r.node(node, style)
	}
}

func (r *inlineReader) node(node ast.Node, style Style) {
	switch node := node.(type) {
	case *ast.Text:
		if node.IsRaw() {
			r.add(strings.ReplaceAll(string(node.Value(r.source)), "\n", " "), style)
		} else {
			r.add(string(unescape(node.Value(r.source))), style)
		}
		if node.SoftLineBreak() || node.HardLineBreak() {
			r.add("\n", style)
		}
	case *ast.String:
		r.add(string(node.Value), style)
	case *ast.RawHTML:
		r.add(string(node.Segments.Value(r.source)), style)
	case *ast.CodeSpan:
		r.children(node, style|StyleCode)
	case *east.Strikethrough:
		r.children(node, style|StyleStrike)
	case *ast.Emphasis:
		if node.Level == 1 {
			r.children(node, style|StyleItalic)
		} else {
			r.children(node, style|StyleBold)
		}
	case *ast.Link:
		r.link(node, node.Destination, style)
	case *ast.Image:
		r.link(node, node.Destination, style)
	case *ast.AutoLink:
		r.autoLink(node, style)
	}
}

func (r *inlineReader) link(node ast.Node, rawDestination []byte, style Style) {
	start := len(r.spans)
	r.children(node, style)
	destination := string(unescape(rawDestination))
	label, target, linked := r.spans[start:], safeURL(destination), false
	for i := range label {
		// An image inside the label keeps its own destination.
		if target != "" && label[i].URL == "" {
			label[i].URL = target
			linked = linked || !isBlank(label[i].Text)
		}
	}
	if linked || destination == "" || spells(label, destination) {
		return
	}
	shown := Span{Text: destination, Style: style, URL: target}
	if allBlank(label) {
		r.spans = append(r.spans[:start], shown)
		return
	}
	r.spans = append(r.spans, Span{Text: " (", Style: style}, shown, Span{Text: ")", Style: style})
}

func (r *inlineReader) autoLink(node *ast.AutoLink, style Style) {
	label := string(node.Label(r.source))
	target := safeURL(label)
	if node.AutoLinkType == ast.AutoLinkEmail {
		target = safeURL("mailto:" + label)
	}
	if target == "" {
		// Most likely no link at all, as in "vector<std::string>".
		label = "<" + label + ">"
	}
	r.spans = append(r.spans, Span{Text: label, Style: style, URL: target})
}

// safeURL returns a destination as a Span's URL, or "" if it must not be a link.
func safeURL(destination string) string {
	destination = strings.ReplaceAll(destination, " ", "%20")
	u, err := url.Parse(destination)
	if err != nil {
		return ""
	}
	web := (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != ""
	if mail := u.Scheme == "mailto" && u.Opaque != ""; !web && !mail {
		return ""
	}
	return u.Scheme + destination[len(u.Scheme):]
}

const entityPattern = `&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]*);`

var escapeOrEntity = regexp.MustCompile(`\\[[:punct:]]|` + entityPattern)

// unescape resolves escapes and entities in one pass, so that neither can spell the other.
func unescape(source []byte) []byte {
	if !bytes.ContainsAny(source, `\&`) {
		return source
	}
	return escapeOrEntity.ReplaceAllFunc(source, func(match []byte) []byte {
		switch {
		case match[0] == '\\':
			return match[1:]
		case match[1] == '#':
			return []byte(html.UnescapeString(string(match)))
		default:
			return util.ResolveEntityNames(match)
		}
	})
}
