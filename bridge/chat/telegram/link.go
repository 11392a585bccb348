package telegram

import (
	"net/url"
	"regexp"
	"strconv"
	"unicode/utf8"
)

var dottedHost = regexp.MustCompile(`^[\pL\pN-]+(?:\.[\pL\pN-]+)+$`)

// linkable reports whether Telegram takes a URL as a link's target. One that it does not take, such
// as http://localhost:3000, makes it refuse the whole message.
func linkable(link string) bool {
	parsed, err := url.Parse(link)
	if err != nil || parsed.Scheme != "https" && parsed.Scheme != "http" || !utf8.ValidString(link) || parsed.User != nil {
		return false
	}
	if port, err := strconv.ParseUint(parsed.Port(), 10, 16); parsed.Port() != "" && (err != nil || port == 0) {
		return false
	}
	return dottedHost.MatchString(parsed.Hostname())
}
