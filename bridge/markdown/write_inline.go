package markdown

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const noBreakSpace = "\u00A0"

var (
	inlineMarks = strings.NewReplacer(
		`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "~", `\~`, "[", `\[`, "]", `\]`, "<", `\<`, "|", `\|`)
	urlMarks = strings.NewReplacer(
		" ", "%20", "(", "%28", ")", "%29", "<", "%3C", ">", "%3E", `\`, "%5C", "`", "%60", "|", "%7C",
		"\t", "%09", "\n", "%0A", "\r", "%0D")
	entity     = regexp.MustCompile(entityPattern)
	listNumber = regexp.MustCompile(`^([0-9]+)([.)](?:\s|$))`)
)

// Escape makes text literal with backslashes, wherever in a line it is put.
func Escape(text string) string {
	if text = escapeEntities(inlineMarks.Replace(text)); text == "" {
		return ""
	}
	// These would start an image, or close a heading.
	last := len(strings.TrimRightFunc(text, unicode.IsSpace)) - 1
	if strings.HasSuffix(text, "!") || last > 0 && text[last] == '#' {
		text = text[:last] + `\` + text[last:]
	}
	if strings.IndexByte("#>+-=", text[0]) >= 0 || strings.HasPrefix(text, ":-") {
		return `\` + text
	}
	if '0' <= text[0] && text[0] <= '9' {
		return listNumber.ReplaceAllString(text, `$1\$2`)
	}
	return text
}

func escapeEntities(text string) string {
	if !strings.Contains(text, "&") {
		return text
	}
	return entity.ReplaceAllString(text, `\$0`)
}

// Link writes [label](url), or <url> if the label is empty.
func Link(label, url string) string {
	if label == "" {
		return "<" + url + ">"
	}
	return "[" + label + "](" + escapeEntities(urlMarks.Replace(url)) + ")"
}

// token is literal text or, if written is set, a code span or link in Markdown.
type token struct {
	text     string
	written  bool
	emphasis Style
}

// inline writes one line.
func (w *writer) inline(spans []Span, inCell bool) string {
	spans = merge(spans)
	for run := range runs(spans, urlOf) {
		// A link with a blank label would show its URL.
		if allBlank(run) {
			for i := range run {
				run[i].URL = ""
			}
		}
	}
	var tokens []token
	for run := range runs(spans, urlOf) {
		if run[0].URL != "" {
			tokens = append(tokens, w.link(run, inCell))
			continue
		}
		for _, t := range tokenize(run, inCell) {
			tokens = w.appendLinkingURLs(tokens, t)
		}
	}
	line := strings.TrimRightFunc(w.emphasize(tokens), unicode.IsSpace)
	// Markdown drops the spaces that start a line, or takes them for code.
	text := strings.TrimLeftFunc(line, unicode.IsSpace)
	return strings.Repeat(noBreakSpace, utf8.RuneCountInString(line[:len(line)-len(text)])) + text
}

func (w *writer) link(spans []Span, inCell bool) token {
	url, emphasis := spans[0].URL, commonEmphasis(spans)
	if spells(spans, url) && !strings.ContainsAny(url, " <>|`\\") {
		return token{text: w.dialect.Link("", url), written: true, emphasis: emphasis}
	}
	for i, span := range spans {
		// "[`a]: b`](url)" would be read as a definition.
		if spans[i].Style &^= emphasis; strings.Contains(span.Text, "]:") {
			spans[i].Style &^= StyleCode
		}
	}
	return token{text: w.dialect.Link(w.emphasize(tokenize(spans, inCell)), url), written: true, emphasis: emphasis}
}

// appendLinkingURLs leaves no URL bare: a platform that links one by itself would take the escapes in it for part of it.
func (w *writer) appendLinkingURLs(tokens []token, t token) []token {
	if t.written || !strings.Contains(t.text, "://") {
		return append(tokens, t)
	}
	for _, piece := range LinkURLs(Text(t.text)) {
		if piece.URL != "" {
			piece.Text = w.dialect.Link("", piece.URL)
		}
		tokens = append(tokens, token{text: piece.Text, written: piece.URL != "", emphasis: t.emphasis})
	}
	return tokens
}

func commonEmphasis(spans []Span) Style {
	common := StyleBold | StyleItalic | StyleStrike
	for _, span := range spans {
		common &= span.Style
	}
	return common
}

// tokenize joins code spans that touch, since their backticks would run together.
func tokenize(spans []Span, inCell bool) []token {
	var tokens []token
	for run := range runs(spans, func(span Span) Style { return span.Style & StyleCode }) {
		if run[0].Style&StyleCode != 0 {
			tokens = append(tokens, token{text: codeSpan(textOf(run), inCell), written: true, emphasis: commonEmphasis(run)})
			continue
		}
		for _, span := range run {
			tokens = append(tokens, token{text: span.Text, emphasis: span.Style})
		}
	}
	return tokens
}

func codeSpan(code string, inCell bool) string {
	if inCell {
		code = strings.ReplaceAll(code, "|", `\|`)
	}
	first, last := code[0], code[len(code)-1]
	if first == '`' || last == '`' || first == ' ' && last == ' ' && strings.Trim(code, " \t") != "" {
		code = " " + code + " "
	}
	backticks := backticksAround(code, 1)
	return backticks + code + backticks
}

// emphasize wraps each run of equally styled tokens in delimiters of its own. Runs are never nested
// and never touch, which every dialect reads the same way.
func (w *writer) emphasize(tokens []token) string {
	tokens = slices.DeleteFunc(tokens, func(t token) bool { return t.text == "" })
	var out []token
	seen := 0
	for run := range runs(tokens, func(t token) Style { return t.emphasis }) {
		seen += len(run)
		before, after := ' ', ' '
		if len(out) > 0 {
			before = out[len(out)-1].edge(utf8.DecodeLastRuneInString)
		}
		if seen < len(tokens) {
			after = tokens[seen].edge(utf8.DecodeRuneInString)
		}
		out = appendRun(out, run, before, after)
	}
	// Text is escaped last, so that Escape sees whatever ends up side by side.
	var line strings.Builder
	for run := range runs(out, func(t token) bool { return t.written }) {
		var text strings.Builder
		for _, t := range run {
			text.WriteString(t.text)
		}
		if run[0].written {
			line.WriteString(text.String())
		} else {
			line.WriteString(w.dialect.Escape(text.String()))
		}
	}
	return line.String()
}

// delimiter is the edge of a token that opens or closes emphasis.
const delimiter = -1

// edge returns the first or last character of a token as Markdown will see it.
func (t token) edge(decode func(string) (rune, int)) rune {
	r, _ := decode(t.text)
	if t.written && (r == '*' || r == '~') {
		return delimiter
	}
	return r
}

// appendRun adds a run between the characters before and after, moving out of its delimiters
// whatever would stop them from being read as such.
func appendRun(out, run []token, before, after rune) []token {
	style := run[0].emphasis
	if style == 0 {
		return append(out, run...)
	}
	for moved := false; len(run) > 0 && !canOpen(before, run[0].edge(utf8.DecodeRuneInString), style, moved); moved = true {
		var t token
		t, run = popFirst(run)
		out, before = append(out, t), t.edge(utf8.DecodeLastRuneInString)
	}
	var trail []token
	for len(run) > 0 && !canClose(run[len(run)-1].edge(utf8.DecodeLastRuneInString), after) {
		var t token
		run, t = popLast(run)
		trail, after = append(trail, t), t.edge(utf8.DecodeRuneInString)
	}
	if len(run) > 0 {
		opener, closer := delimiters(style, separates(before) && separates(after))
		out = append(append(append(out, token{text: opener, written: true}), run...), token{text: closer, written: true})
	}
	slices.Reverse(trail)
	return append(out, trail...)
}

func canOpen(before, first rune, style Style, moved bool) bool {
	// Goldmark reads no strikethrough after a tilde, even an escaped one.
	touches := before == delimiter || before == '~' && style&StyleStrike != 0
	return !touches && flanks(first, before) && (!moved || !unicode.IsMark(first))
}

func canClose(last, after rune) bool { return last != '~' && flanks(last, after) }

// flanks is CommonMark's rule for a delimiter between the characters inside and outside of it.
func flanks(inside, outside rune) bool {
	return !unicode.IsSpace(inside) && (separates(outside) || !unicode.IsPunct(inside) && !unicode.IsSymbol(inside))
}

// separates reports whether r is a space or punctuation in every version of CommonMark.
func separates(r rune) bool {
	return strings.ContainsRune(" \t$+<=>^`|~", r) || unicode.Is(unicode.Zs, r) || unicode.IsPunct(r)
}

// delimiters returns what opens and closes a style. Inside a word only one kind is read, and
// strikethrough matters most.
func delimiters(style Style, separated bool) (opener, closer string) {
	var stars string
	if style&StyleBold != 0 {
		stars += "**"
	}
	if style&StyleItalic != 0 {
		stars += "*"
	}
	if style&StyleStrike == 0 {
		return stars, stars
	}
	if !separated {
		stars = ""
	}
	return "~~" + stars, stars + "~~"
}

// popFirst takes the first character, code span or link off a run.
func popFirst(run []token) (token, []token) {
	t := run[0]
	if _, size := utf8.DecodeRuneInString(t.text); !t.written && size < len(t.text) {
		t.text, run[0].text = t.text[:size], t.text[size:]
		return t, run
	}
	return t, run[1:]
}

// popLast takes the last character, code span or link off a run.
func popLast(run []token) ([]token, token) {
	last := len(run) - 1
	t := run[last]
	if _, size := utf8.DecodeLastRuneInString(t.text); !t.written && size < len(t.text) {
		run[last].text, t.text = t.text[:len(t.text)-size], t.text[len(t.text)-size:]
		return run, t
	}
	return run[:last], t
}
