package markdown

import (
	"iter"
	"slices"
	"strings"
)

// runs yields the longest runs of items that have the same key.
func runs[T any, K comparable](items []T, key func(T) K) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		for start, end := 0, 0; start < len(items); start = end {
			for k := key(items[start]); end < len(items) && key(items[end]) == k; {
				end++
			}
			if !yield(items[start:end:end]) {
				return
			}
		}
	}
}

func urlOf(span Span) string { return span.URL }

// merge returns a copy of spans without empty ones, in which neighbours that look alike are one.
func merge(spans []Span) []Span {
	var merged []Span
	spans = slices.DeleteFunc(slices.Clone(spans), func(span Span) bool { return span.Text == "" })
	for run := range runs(spans, func(span Span) Span { return Span{Style: span.Style, URL: span.URL} }) {
		run[0].Text = textOf(run)
		merged = append(merged, run[0])
	}
	return merged
}

func textOf(spans []Span) string {
	if len(spans) == 1 {
		return spans[0].Text
	}
	var text strings.Builder
	for _, span := range spans {
		text.WriteString(span.Text)
	}
	return text.String()
}

// spells reports whether the text of spans is exactly text.
func spells(spans []Span, text string) bool {
	for _, span := range spans {
		var ok bool
		if text, ok = strings.CutPrefix(text, span.Text); !ok {
			return false
		}
	}
	return text == ""
}

// unlink turns one link into text, in place, with its destination after it unless it says as much.
func unlink(link []Span) {
	if url := link[0].URL; url != "" && !spells(link, strings.TrimPrefix(url, "mailto:")) && !spells(link, url) {
		link[len(link)-1].Text += " (" + url + ")"
	}
	for i := range link {
		link[i].URL = ""
	}
}

// unlinked returns a copy of spans in which every link is text.
func unlinked(spans []Span) []Span {
	spans = slices.Clone(spans)
	for link := range runs(spans, urlOf) {
		unlink(link)
	}
	return spans
}

func styled(spans []Span, style Style) []Span {
	spans = slices.Clone(spans)
	for i := range spans {
		spans[i].Style |= style
	}
	return spans
}

// splitLines cuts spans at their line breaks. There is always at least one line.
func splitLines(spans []Span) [][]Span {
	lines := [][]Span{nil}
	for _, span := range spans {
		for more, rest := true, span.Text; more; {
			if span.Text, rest, more = strings.Cut(rest, "\n"); span.Text != "" {
				lines[len(lines)-1] = append(lines[len(lines)-1], span)
			}
			if more {
				lines = append(lines, nil)
			}
		}
	}
	return lines
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

func allBlank(spans []Span) bool {
	return !slices.ContainsFunc(spans, func(span Span) bool { return !isBlank(span.Text) })
}

// blank reports whether a block shows nothing.
func (b Block) blank() bool {
	if b.Kind == KindTable && b.Marker == "" {
		return !slices.ContainsFunc(b.Table.Rows, func(row []Cell) bool {
			return slices.ContainsFunc(row, func(cell Cell) bool { return !allBlank(cell) })
		})
	}
	return b.Kind != KindRule && b.Marker == "" && allBlank(b.Spans)
}
