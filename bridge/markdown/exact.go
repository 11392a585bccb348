package markdown

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Exact returns text in which nothing can hide from someone asked to approve it. A character that
// is invisible, reorders its neighbours or passes for a space becomes an escape such as ⟦U+202E⟧,
// and a byte that is not UTF-8 one such as ⟦0xFF⟧. Text that looks like an escape has its bracket
// escaped, so different texts never give the same result.
func Exact(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&out, "⟦0x%02X⟧", text[0])
		case hidden(r), strings.HasPrefix(text, "⟦U+"), strings.HasPrefix(text, "⟦0x"):
			fmt.Fprintf(&out, "⟦%U⟧", r)
		default:
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String()
}

func hidden(r rune) bool {
	switch {
	case r == '\n', r == '\t', ' ' <= r && r <= '~':
		return false
	case r == '\u2800', r == '\uFFFC', r == '\U0001D159': // Symbols that are drawn as nothing.
		return true
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Z,
		unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}
