package markdown

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestLines(t *testing.T) {
	assert.Equal(t, []TextLine{
		{Spans: []Span{Bold("h")}},
		{},
		{Prefix: "1. ", Spans: []Span{Italic("a")}},
		{Prefix: "   ", Spans: []Span{Italic("b")}},
		{Prefix: "  •"},
		{Spans: []Span{Text("c\nd")}, Code: true, Language: "go"},
		{},
		{Spans: []Span{Text("q")}, Quoted: true},
		{Quoted: true},
		{Spans: []Span{Text(ruleText)}, Quoted: true},
	}, Lines(Parse("# h\n1. *a\n   b*\n   - ```go\n     c\n     d\n     ```\n> q\n> ***")))
}

func TestPlain(t *testing.T) {
	for source, want := range map[string]string{
		"[a **b**](http://x.test) c":          "a b (http://x.test) c",
		"<http://x.test> <a@x.test>":          "http://x.test a@x.test",
		"- a\n  - [x] b\n\n> c\n>\n> d":       "• a\n  ☑ b\n\n> c\n>\n> d",
		"a|b\n-|-\n1|[2](http://x.test)\n|3|": "a: 1\nb: 2 (http://x.test)\n\na: 3",
	} {
		assert.Equal(t, want, Plain(Parse(source)), source)
	}
}

func TestGridAlignsByDisplayWidth(t *testing.T) {
	table := Parse("名前|ok|n\n-|:-:|-:\né|✅✅✅|100\n[a](http://b)||1")[0].Table
	assert.Equal(t, strings.Join([]string{
		"名前         |   ok   |   n",
		"-------------+--------+----",
		"é            | ✅✅✅ | 100",
		"a (http://b) |        |   1",
	}, "\n"), table.Grid())
}

func TestWithoutTables(t *testing.T) {
	wide, long := strings.Repeat("w", phoneWidth), strings.Repeat("h", maxLabel+1)
	for name, c := range map[string]struct {
		table Block
		want  Document
	}{
		"narrow":      {tableOf("a,b", "1,2"), Document{CodeBlock("", "a | b\n--+--\n1 | 2")}},
		"header only": {tableOf("a," + wide), Document{Paragraph(Bold("a"), Text(":\n"), Bold(wide), Text(":"))}},
		"wide": {tableOf(",b", wide+",", "3,4"), Document{
			Paragraph(Text(wide+"\n"), Bold("b"), Text(":")), Paragraph(Text("3\n"), Bold("b"), Text(": 4")),
		}},
		"long header": {tableOf(long, "1"), Document{
			Paragraph(Bold("#1"), Text(": "+long)), Paragraph(Bold("#1"), Text(": 1")),
		}},
		"link in a list": {Parse("> - |a|\n>   |-|\n>   |[b](http://c)|")[0], Document{
			{Quoted: true, Depth: 1, Marker: "•", Spans: []Span{Bold("a"), Text(": "), link("b", "http://c")}},
		}},
	} {
		assert.Equal(t, c.want, WithoutTables(Document{c.table}), name)
	}
}
