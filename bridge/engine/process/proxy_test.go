package process_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/parley-operator/parley/bridge/engine/process"
)

func TestDirectAddsToTheHostsThatSkipTheProxy(t *testing.T) {
	for given, want := range map[string]string{"A=b": "127.0.0.1", "No_Proxy=.internal": ".internal,127.0.0.1", "NO_PROXY=*": "*"} {
		assert.Equal(t, []string{given, "NO_PROXY=" + want, "no_proxy=" + want}, process.Direct([]string{given}, "http://127.0.0.1:1/a", ""))
	}
}
