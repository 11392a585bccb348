// Package effort matches a degree of reasoning to those that an engine offers.
package effort

import "slices"

// scale holds the usual names, from the least reasoning to the most.
var scale = []string{"minimal", "low", "medium", "high", "xhigh", "max"}

// Nearest returns the offered name that is closest to the wanted one, and the lower of two that are as close.
// It returns "" if either side has no name that it knows.
func Nearest(wanted string, offered []string) string {
	at := slices.Index(scale, wanted)
	for distance := 0; at >= 0 && distance < len(scale); distance++ {
		for _, i := range []int{at - distance, at + distance} {
			if i >= 0 && i < len(scale) && slices.Contains(offered, scale[i]) {
				return scale[i]
			}
		}
	}
	return ""
}
