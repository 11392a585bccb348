package kube

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/parley-operator/parley/api/v1alpha1"
)

// A changed name would orphan every stored Conversation, and let stored messages run again.
func TestNamesNeverChange(t *testing.T) {
	assert.Equal(t, "5pl73pfho6xpkvapqn6c", Digest("api.telegram.org/1", "message", "2", "3"))
	assert.Equal(t, "telegram-bppzmznu3rnxbn6exieh", PlaceName(v1alpha1.Place{Bridge: "team", Platform: "telegram", Chat: " -100 ", Thread: "7"}))
}

func TestDigestKeepsPartsApart(t *testing.T) {
	assert.NotEqual(t, Digest("12", "3"), Digest("1", "23"))
}
