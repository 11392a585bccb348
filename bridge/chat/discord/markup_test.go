package discord

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/parley-operator/parley/bridge/chat"
	"github.com/parley-operator/parley/bridge/markdown"
)

func TestMarkup(t *testing.T) {
	for source, want := range map[string]string{
		"## Plan\n\n#### Deep\n\n## C\\#":        "## Plan\n\n**Deep**\n\n**C#**",
		"- a\n  - b\n\n1. c\n2. d":               "- a\n  - b\n\n1. c\n2. d",
		"> a\n>\n> b\n\nc":                       "> a\n> \n> b\n\nc",
		"**a `b**` c**":                          "**a** `b**` **c**",
		"[`main.go`](https://example.com/a_(b))": "[`main.go`](<https://example.com/a_%28b%29>)",
		"[a_b](https://example.com)":             "a\\_b (<https://example.com>)",
		"```go\nx\n```\n\n```ansi\ny\n```":       "```go\nx\n```\n\n```\ny\n```",
		"| a | b |\n|---|---|\n| 1 | 2 |":        "```\n" + markdown.Parse("| a | b |\n|---|---|\n| 1 | 2 |")[0].Table.Grid() + "\n```",
	} {
		assert.Equal(t, want, render(chat.Outgoing{Content: markdown.Parse(source)}))
	}
	assert.Equal(t, "done\n\n-# 3 s\n-# `resume`", render(chat.Outgoing{Content: markdown.Parse("done\n\n3 s\n`resume`"), Footer: 1}))
}
