package markdown

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func link(text, url string) Span { return Span{Text: text, URL: url} }

func listItem(depth int, marker string, tight bool, text string) Block {
	return Block{Depth: depth, Marker: marker, Tight: tight, Spans: merge([]Span{Text(text)})}
}

// tableOf takes rows whose cells are separated by commas.
func tableOf(rows ...string) Block {
	t := &Table{}
	for _, row := range rows {
		var cells []Cell
		for text := range strings.SplitSeq(row, ",") {
			cells = append(cells, merge([]Span{Text(text)}))
		}
		t.Rows, t.Align = append(t.Rows, cells), make([]Align, len(cells))
	}
	return Block{Kind: KindTable, Table: t}
}

func TestParseInline(t *testing.T) {
	for source, want := range map[string][]Span{
		"**a** *b* `c`":               {Bold("a"), Text(" "), Italic("b"), Text(" "), Code("c")},
		"~~***`a`***~~":               {{Text: "a", Style: StyleBold | StyleItalic | StyleStrike | StyleCode}},
		`\*a\* &lt; &#035; &#x41;`:    {Text("*a* < # A")},
		`\&amp; &amp;lt; &#92;* &no;`: {Text(`&amp; &lt; \* &no;`)},
		"`\\* &lt;`":                  {Code(`\* &lt;`)},
		"`a\nb`":                      {Code("a b")},
		"a\nb  \nc\\\nd":              {Text("a\nb\nc\nd")},
		"\uFEFFa\r\nb\rc":             {Text("a\nb\nc")},
		"a\xff\x00":                   {Text("a\uFFFD\uFFFD")},
		"**half `written":             {Text("**half `written")},

		`List<String> <a id="_b_">`: {Text(`List<String> <a id="_b_">`)},
		"vector<std::string>":       {Text("vector<std::string>")},
		"<div>\n  *a*\n</div>":      {Text("<div>\n  *a*\n</div>")},
		"<!-- a\nb -->":             {Text("<!-- a\nb -->")},

		"README.md main.go":                  {Text("README.md main.go")},
		"[a](HTTPS://x.test/?b&amp;c)":       {link("a", "https://x.test/?b&c")},
		"[a](<http://x.test/b c>)":           {link("a", "http://x.test/b%20c")},
		"[](http://x.test)":                  {link("http://x.test", "http://x.test")},
		"<http://x.test>":                    {link("http://x.test", "http://x.test")},
		"<a@x.test>":                         {link("a@x.test", "mailto:a@x.test")},
		"![a](http://x.test/i)":              {link("a", "http://x.test/i")},
		"[![a](http://i.test)](http://x.io)": {link("a", "http://i.test"), Text(" ("), link("http://x.io", "http://x.io"), Text(")")},
		"[a](tg://user?id=1)":                {Text("a (tg://user?id=1)")},
		"[a](java&#115;cript:b())":           {Text("a (javascript:b())")},
		"[a](//x.test) [b](http:c)":          {Text("a (//x.test) b (http:c)")},
		"[`main.go`](main.go)":               {Code("main.go")},
		"[a][1]\n\n[1]: http://x.test":       {link("a", "http://x.test")},
		"[ERROR]: timeout":                   {Text("[ERROR]: timeout")},
	} {
		assert.Equal(t, Document{Paragraph(want...)}, Parse(source), source)
	}
}

func TestParseBlocks(t *testing.T) {
	aligned := tableOf("a,b,c")
	aligned.Table.Align = []Align{AlignLeft, AlignCenter, AlignRight}
	piped := tableOf("a,b", "|,")
	piped.Table.Rows[1][1] = Cell{Code("x|y | z")}
	for source, want := range map[string]Document{
		" \n":                     nil,
		"```go\n```\n#\n>":        nil,
		"## a\n***":               {{Kind: KindHeading, Level: 2, Spans: []Span{Text("a")}}, {Kind: KindRule}},
		"```go x\n\ta\\*\r\n\nb":  {CodeBlock("go", "\ta\\*\n\nb")},
		"    a":                   {CodeBlock("", "a")},
		"> > a\n\nb":              {{Quoted: true, Spans: []Span{Text("a")}}, Paragraph(Text("b"))},
		"7. a\n7. b\n   - c\n\nd": {listItem(1, "7.", false, "a"), listItem(1, "8.", true, "b"), listItem(2, "•", true, "c"), Paragraph(Text("d"))},
		"- a\n\n  b\n- c":         {listItem(1, "•", false, "a"), listItem(1, "", false, "b"), listItem(1, "•", false, "c")},
		"-\n- - a":                {listItem(1, "•", false, ""), listItem(1, "•", true, ""), listItem(2, "•", true, "a")},
		"- [ ] a\n- [x]":          {listItem(1, "☐", false, "a"), listItem(1, "☑", true, "")},
		"1. [x] a":                {listItem(1, "1.", false, "☑ a")},
		"- [x](y)":                {listItem(1, "•", false, "x (y)")},

		"a|b|c\n:-|:-:|-:":                 {aligned},
		"|a|b|\n|-|-|\n|1|\n|1|2|3|4|\n# ": {tableOf("a,b", "1,", "1,2|3|4")},
		"x\na|b\n-|-\n1||3":                {Paragraph(Text("x")), tableOf("a,b", "1,|3")},
		"a|b\n-|-\n\\||`x\\|y | z`":        {piped},
	} {
		assert.Equal(t, want, Parse(source), source)
	}
}

func TestParseShowsMarkupPastItsLimits(t *testing.T) {
	t.Run("nesting", func(t *testing.T) {
		doc := Parse(strings.Repeat("- ", maxNesting) + "> - a")
		assert.Equal(t, listItem(maxNesting, "•", true, "> - a"), doc[len(doc)-1])
	})
	t.Run("marks", func(t *testing.T) {
		doc := Parse(strings.Repeat("*a* ", maxMarks/2) + "`\\*`\n*b*\n\n*c*")
		require.Len(t, doc, 2)
		assert.Equal(t, []Span{Italic("a"), Text(" `\\*`\n*b*")}, doc[0].Spans[maxMarks-2:])
		assert.Equal(t, Paragraph(Italic("c")), doc[1])
	})
	t.Run("padded cells", func(t *testing.T) {
		source := strings.Repeat("|a", 500) + "\n" + strings.Repeat("|-", 500) + strings.Repeat("\nb", 500)
		assert.Equal(t, source, Plain(Parse(source)))
	})
	t.Run("references", func(t *testing.T) {
		source := "[a]: http://x.test/" + strings.Repeat("u", 10_000) + strings.Repeat("\n\n[a]", 1000)
		doc := Parse(source)
		assert.Equal(t, Paragraph(Text("[a]")), doc[999])
		assert.Less(t, len(Plain(doc)), 2*len(source)+baseAllowance)
	})
}
