package discord

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/parley-operator/parley/bridge/markdown"
)

// gap is invisible, and keeps two markers from being read as one.
const gap = "\u200B"

var (
	backticks = regexp.MustCompile("`+")
	// blockMarker ends with the character that would make text a heading, quote or list item.
	blockMarker = regexp.MustCompile(`^\s*(?:[#>-]|\d+\.(?: |$))`)
)

// linkURLs makes links of the URLs in text. Left to Discord, they would run on into the next markup.
func linkURLs(spans []markdown.Span) []markdown.Span {
	linked := make([]markdown.Span, 0, len(spans))
	for _, span := range spans {
		linked = append(linked, markdown.LinkURLs(span)...)
	}
	return linked
}

func writeSpans(spans []markdown.Span) string {
	var out strings.Builder
	for len(spans) > 0 {
		var piece string
		n := 1
		if url := spans[0].URL; url == "" {
			piece = styled(spans[0])
		} else {
			for n < len(spans) && spans[n].URL == url && spans[0].Text != url {
				n++
			}
			piece = link(spans[:n], url)
		}
		if written := out.String(); written != "" && piece != "" && written[len(written)-1] == piece[0] && strings.IndexByte("*~`", piece[0]) >= 0 {
			out.WriteString(gap)
		}
		out.WriteString(piece)
		spans = spans[n:]
	}
	return out.String()
}

// styled closes every style with its span. Code has no other style, whose marker it might hold.
func styled(span markdown.Span) string {
	if span.Style&markdown.StyleCode != 0 && span.Text != "" {
		return inlineCode(span.Text)
	}
	core := strings.TrimFunc(span.Text, isSpace)
	if span.Style == 0 || core == "" {
		return escape(span.Text)
	}
	before, after, _ := strings.Cut(span.Text, core)
	core = escape(core)
	if span.Style&markdown.StyleBold != 0 {
		core = "**" + core + "**"
	}
	if span.Style&markdown.StyleItalic != 0 {
		core = "*" + core + "*"
	}
	if span.Style&markdown.StyleStrike != 0 {
		// The search for the closing tildes ignores backslashes.
		if strings.HasSuffix(core, "~") {
			core += gap
		}
		core = "~~" + core + "~~"
	}
	return before + core + after
}

// isSpace includes all that JavaScript takes for space.
func isSpace(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' }

// inlineCode opens with one backtick or two, as three would open a block. It ends at a run of just that
// length, so only code that has runs of both lengths needs gaps put in.
func inlineCode(code string) string {
	marker := "`"
	if runs := backticks.FindAllString(code, -1); slices.Contains(runs, "`") {
		marker = "``"
		code = backticks.ReplaceAllStringFunc(code, func(run string) string {
			if run == marker {
				return "`" + gap + "`"
			}
			return run
		})
	}
	// Discord removes one space between the marker and a backtick.
	if strings.HasPrefix(strings.TrimLeft(code, " "), "`") {
		code = " " + code
	}
	if strings.HasSuffix(strings.TrimRight(code, " "), "`") {
		code += " "
	}
	return marker + code + marker
}

// link hides a URL behind its label where Discord allows that, and else shows both.
func link(spans []markdown.Span, url string) string {
	unlinked := slices.Clone(spans)
	var text string
	for i := range unlinked {
		unlinked[i].URL, text = "", text+unlinked[i].Text
	}
	label := writeSpans(unlinked)
	address, isMail := strings.CutPrefix(url, "mailto:")
	switch bare := encode(url, "<>"); {
	case isMail && (text == address || text == url):
		return label
	case isMail:
		return label + " (" + escape(address) + ")"
	case text == bare:
		return "<" + bare + ">"
	case strings.TrimSpace(text) == "" || strings.ContainsFunc(label, spoilsLabel):
		return label + " (<" + bare + ">)"
	default:
		return "[" + label + "](<" + encode(url, `<>()[]\'"`) + ">)"
	}
}

// spoilsLabel is true of backslashes, and of what could be read as a link, mention or emoji.
func spoilsLabel(r rune) bool {
	return strings.ContainsRune(`\[]<@:`, r) || unicode.In(r, unicode.So, unicode.C)
}

// encode percent-encodes space, control characters and some others.
func encode(url, others string) string {
	var out strings.Builder
	for _, b := range []byte(url) {
		if b <= ' ' || strings.IndexByte(others, b) >= 0 {
			fmt.Fprintf(&out, "%%%02X", b)
		} else {
			out.WriteByte(b)
		}
	}
	return out.String()
}

// literal makes text of any number of lines show as it is.
func literal(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(escape(line))
	}
	return out.String()
}

// escape makes text within a line show as it is. A colon can begin an emoji's name or a URL's path.
func escape(text string) string {
	marker := len(strings.TrimSuffix(blockMarker.FindString(text), " ")) - 1
	var out strings.Builder
	out.Grow(len(text))
	for i := range len(text) {
		c := text[i]
		if i == marker || strings.IndexByte("\\*_~`|[]<@", c) >= 0 || c == ':' && !strings.HasPrefix(text[i+1:], " ") {
			out.WriteByte('\\')
		}
		out.WriteByte(c)
	}
	return out.String()
}
