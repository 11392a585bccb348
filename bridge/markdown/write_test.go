package markdown

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// github is the dialect that Parse reads.
var github = Dialect{Headings: 6, Tables: true, Tasks: true}

func TestWriteInline(t *testing.T) {
	for want, spans := range map[string][]Span{
		`\*a\* \_b\_ \<c> \[d\](e) \&lt; & 1.`: {Text("*a* _b_ <c> [d](e) &lt; & 1.")},
		"\\# a\n1\\. b\n\\- c\n\\> d\n1.5":     {Text("# a\n1. b\n- c\r> d\n1.5")},
		"\u00A0\u00A0\u00A0\u00A0a":            {Text("    a")},
		"a **b** c":                            {Text("a"), Bold(" b "), Text("c")},
		"**注意**：这":                             {Bold("注意："), Text("这")},
		"**(a)** b":                            {Bold("(a)"), Text(" b")},
		"**a `b`**":                            {Bold("a "), {Text: "b", Style: StyleBold | StyleCode}},
		"**a**, *b*":                           {Bold("a"), Italic(", b")},
		"**a**\n**b**":                         {Bold("a\nb")},
		"~~***a***~~":                          {{Text: "a", Style: StyleBold | StyleItalic | StyleStrike}},
		"``` `a``b ```":                        {Code("`a``b")},
		`a\![b](http://c/%28d%29)`:             {Text("a!"), link("b", "http://c/(d)")},
		"(<http://x.test/a_(b)>).":             {Text("(http://x.test/a_(b)).")},
	} {
		assert.Equal(t, want, Write(Document{Paragraph(spans...)}, github))
	}
}

func TestWriteKeepsStructure(t *testing.T) {
	for _, source := range []string{
		"# a\n\n> b\n>\n> c",
		"9. a\n   - [x] b\n     c\n10. d\n    ```go\n    e\n    ```",
		"1. a\n\n7) b\n8) c",
		"````md\n```\na\n```\n````",
		"| a | b |\n| :-: | --: |\n| `c\\|d` | \\| |",
		"[a **b**](http://c) <http://d>",
	} {
		assert.Equal(t, source, Write(Parse(source), github))
	}
}

func TestWriteEndsAnItemBeforeALine(t *testing.T) {
	doc := Document{listItem(1, "1.", false, "a"), Line(Text("b")), {Kind: KindHeading, Level: 1, Spans: []Span{Text("c # ")}}}
	assert.Equal(t, "1. a\n\nb\n\n# c \\#", Write(doc, github))
}

func TestWriteStartsDeepInAList(t *testing.T) {
	doc := Document{listItem(4, "•", true, "a"), listItem(4, "•", true, "b"), listItem(1, "2.", true, "c")}
	assert.Equal(t, "- a\n- b\n\n2. c", Write(doc, github))
}

func TestWriteFollowsTheDialect(t *testing.T) {
	dialect := Dialect{
		Escape:   func(text string) string { return strings.ReplaceAll(Escape(text), "@", `\@`) },
		Link:     func(label, url string) string { return "<" + url + "|" + label + ">" },
		Headings: 1,
	}
	assert.Equal(t, "# a\n\n**b**\n\n- ☑ \\@c `@d` <http://f|e>\n\n```\ng\n-\nh\n```",
		Write(Parse("# a\n## b\n- [x] @c `@d` [e](http://f)\n\n|g|\n|-|\n|h|"), dialect))
}
