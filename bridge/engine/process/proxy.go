package process

import (
	"net/url"
	"slices"
	"strings"
)

// Direct returns a copy of env in which the hosts of those URLs are reached without a proxy. The CLIs make no
// exception for loopback, where the broker is.
func Direct(env []string, urls ...string) []string {
	var hosts []string
	for _, variable := range env {
		if name, value, _ := strings.Cut(variable, "="); value != "" && strings.EqualFold(name, "no_proxy") {
			hosts = append(hosts, value)
		}
	}
	for _, address := range urls {
		if parsed, err := url.Parse(address); err == nil && parsed.Hostname() != "" {
			hosts = append(hosts, parsed.Hostname())
		}
	}
	direct := strings.Join(slices.Compact(hosts), ",")
	if slices.Contains(hosts, "*") {
		direct = "*"
	}
	return append(slices.Clone(env), "NO_PROXY="+direct, "no_proxy="+direct)
}
