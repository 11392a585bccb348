package feishu_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/parley-operator/parley/hack/emulator"
	openapi "github.com/parley-operator/parley/hack/emulator/feishu"
)

func TestARefusedDownloadNamesItsCause(t *testing.T) {
	r, server := newRig(t)
	r.Listen()
	file := r.Attach(emulator.Attachment{Name: "dump", Data: make([]byte, 101<<20)})
	assert.Contains(t, r.Withheld(file.Ref), "100 MB")

	server.Withhold(r.Bot, openapi.ScopeFiles)
	assert.Contains(t, r.Withheld(file.Ref), "im:resource")
}
