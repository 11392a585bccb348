package effort_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/parley-operator/parley/bridge/engine/effort"
)

func TestNearest(t *testing.T) {
	for _, c := range []struct{ wanted, offered, want string }{
		{"high", "low high max", "high"},
		{"low", "high max", "high"},
		{"max", "none low medium high xhigh", "xhigh"},
		{"medium", "high low", "low"},
		{"high", "none thinking", ""},
		{"", "minimal low", ""},
	} {
		assert.Equal(t, c.want, effort.Nearest(c.wanted, strings.Fields(c.offered)), c)
	}
}
