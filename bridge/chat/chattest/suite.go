// Package chattest is the conformance suite that every chat adapter passes against its platform's
// emulator, and the rig for an adapter's own tests.
package chattest

import (
	"testing"

	"github.com/parley-operator/parley/bridge/chat"
	"github.com/parley-operator/parley/hack/emulator"
)

var checks = map[string]func(*testing.T, *Rig){
	"a direct message arrives whole":                 directMessage,
	"a group message says whether it is addressed":   addressing,
	"a thread is part of the address":                threads,
	"an attachment is named":                         attachment,
	"only people's new messages arrive":              ignored,
	"messages sent while away arrive in order":       backlog,
	"a redelivered message has the same id":          redelivery,
	"a message is acknowledged only once stored":     storeFirst,
	"a message that was not stored survives restart": storeFirstAcrossRestart,
	"a click arrives and is answered":                click,
	"listening recovers from an outage":              reconnect,

	"each bot has its own identity":         identity,
	"revoked credentials are Unauthorized":  revoked,
	"malformed credentials are never shown": malformedCredentials,
	"failures are classified":               classification,
	"no connection is Unavailable":          unreachable,
	"a deleted message is Gone":             deleted,
	"a blocked bot is Refused":              blocked,
	"a server's words leak no credential":   echoingServer,
	"a redirect is not followed":            redirect,

	"a message is sent, edited and deleted":         lifecycle,
	"a reply survives the loss of its parent":       replies,
	"long content is split and nothing is lost":     splitting,
	"nobody is pinged and nothing is fetched":       quiet,
	"only real links are links":                     links,
	"code is shown exactly":                         exactCode,
	"plain text keeps everything":                   plain,
	"typing and previews are shown":                 activity,
	"a caller within the budgets is never limited":  budgets,
	"a short turn and its follow-up fit the bursts": burst,
}

// Run checks a platform's adapter against the contract in package chat. Each check has its own emulator.
func Run(t *testing.T, platform chat.Platform, newEmulator func() emulator.Emulator) {
	for name, check := range checks {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			check(t, NewRig(t, platform, newEmulator()))
		})
	}
}
