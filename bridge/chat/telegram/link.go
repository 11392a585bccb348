package telegram

import (
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

var dottedHost = regexp.MustCompile(`^[\pL\pN-]+(?:\.[\pL\pN-]+)+$`)

// linkable reports whether Telegram takes a URL as a link's target. One that it does not take, such
// as http://localhost:3000, makes it refuse the whole message.
func linkable(link string) bool {
	parsed, err := url.Parse(link)
	if err != nil || !hasWebScheme(link) || !utf8.ValidString(link) || parsed.User != nil {
		return false
	}
	if port, err := strconv.ParseUint(parsed.Port(), 10, 16); parsed.Port() != "" && (err != nil || port == 0) {
		return false
	}
	return dottedHost.MatchString(parsed.Hostname())
}

func hasWebScheme(text string) bool {
	scheme, _, found := strings.Cut(text[:min(len(text), len("https://"))], "://")
	return found && (strings.EqualFold(scheme, "https") || strings.EqualFold(scheme, "http"))
}

// leadingURL returns the web address that text starts with, without the punctuation around it.
func leadingURL(text string) string {
	if !hasWebScheme(text) {
		return ""
	}
	end, open := len(text), 0
	for i, r := range text {
		switch r {
		case '(', '[':
			open++
		case ')', ']':
			open--
		}
		if open < 0 || !inWord(r) && !strings.ContainsRune("?&=%,;!*'()[]", r) {
			end = i
			break
		}
	}
	return strings.TrimRight(text[:end], ".,:;!?'([")
}
