package runner

import (
	"slices"
	"strings"
)

// engineEnv is the runner's environment without Parley's own variables. It exempts loopback from any proxy,
// since that is where the broker serves the model.
func engineEnv(own []string) []string {
	var env, exempt []string
	for _, variable := range own {
		switch name, value, _ := strings.Cut(variable, "="); {
		case name == "NO_PROXY" || name == "no_proxy":
			exempt = append(exempt, strings.Fields(strings.ReplaceAll(value, ",", " "))...)
		case !strings.HasPrefix(name, "PARLEY_"):
			env = append(env, variable)
		}
	}
	exempt = append(exempt, "127.0.0.1", "::1", "localhost")
	slices.Sort(exempt)
	// Many programs take a star as "every host" only when it stands alone.
	list := "*"
	if !slices.Contains(exempt, list) {
		list = strings.Join(slices.Compact(exempt), ",")
	}
	return append(env, "NO_PROXY="+list, "no_proxy="+list)
}
