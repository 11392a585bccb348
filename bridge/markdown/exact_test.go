package markdown

import (
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var exactCases = map[string]string{
	"echo `a` <b>\n\té 日本 שלום ✅ ⟦x⟧ \uFFFD": "echo `a` <b>\n\té 日本 שלום ✅ ⟦x⟧ \uFFFD",

	"a\u202Eb\u2066\u061C":       "a⟦U+202E⟧b⟦U+2066⟧⟦U+061C⟧",
	"\u200B\u200D\uFEFF\u00AD":   "⟦U+200B⟧⟦U+200D⟧⟦U+FEFF⟧⟦U+00AD⟧",
	"\r\x00\x1b\x7f\u0085\u2028": "⟦U+000D⟧⟦U+0000⟧⟦U+001B⟧⟦U+007F⟧⟦U+0085⟧⟦U+2028⟧",
	"\u00A0\u3164\u2800":         "⟦U+00A0⟧⟦U+3164⟧⟦U+2800⟧",
	"\U000E0041\uFE0F":           "⟦U+E0041⟧⟦U+FE0F⟧",
	"\xff":                       "⟦0xFF⟧",
	"⟦U+202E⟧ ⟦0xFF⟧":            "⟦U+27E6⟧U+202E⟧ ⟦U+27E6⟧0xFF⟧",
}

func TestExact(t *testing.T) {
	for text, want := range exactCases {
		assert.Equal(t, want, Exact(text))
	}
}

// An escape is unambiguous if the text can always be recovered.
func FuzzExact(f *testing.F) {
	for text := range exactCases {
		f.Add(text)
	}
	escape := regexp.MustCompile(`⟦(U\+|0x)([0-9A-F]+)⟧`)
	f.Fuzz(func(t *testing.T, text string) {
		shown := Exact(text)
		require.True(t, utf8.ValidString(shown))
		require.False(t, strings.ContainsFunc(shown, hidden))
		require.Equal(t, text, escape.ReplaceAllStringFunc(shown, func(match string) string {
			groups := escape.FindStringSubmatch(match)
			code, err := strconv.ParseInt(groups[2], 16, 32)
			require.NoError(t, err)
			if groups[1] == "0x" {
				return string([]byte{byte(code)})
			}
			return string(rune(code))
		}))
	})
}
