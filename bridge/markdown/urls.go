package markdown

import (
	"regexp"
	"strings"
)

const (
	// urlLetter leaves out the scripts in which the next word follows without a space.
	urlLetter = `[^\PL\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]`
	urlChar   = `(?:[\w.~:/?#@!$&+,;=%*-]|` + urlLetter + `)`
	urlGroup  = `\(` + urlChar + `*\)`
)

// bareURL leaves out closing punctuation, and a parenthesis that it did not open.
var bareURL = regexp.MustCompile(`\bhttps?://\w(?:(?:` + urlChar + `|` + urlGroup + `)*(?:[\w/=-]|` + urlLetter + `|` + urlGroup + `))?`)

// LinkURLs returns a span in pieces, among which each bare web address is a link. Code and links stay whole.
func LinkURLs(span Span) []Span {
	if span.URL != "" || span.Style&StyleCode != 0 || !strings.Contains(span.Text, "://") {
		return []Span{span}
	}
	var pieces []Span
	done := 0
	for _, at := range bareURL.FindAllStringIndex(span.Text, -1) {
		if url := span.Text[at[0]:at[1]]; safeURL(url) != "" {
			pieces = append(pieces, Span{Text: span.Text[done:at[0]], Style: span.Style}, Span{Text: url, Style: span.Style, URL: url})
			done = at[1]
		}
	}
	return append(pieces, Span{Text: span.Text[done:], Style: span.Style})
}
