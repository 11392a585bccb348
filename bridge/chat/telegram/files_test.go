package telegram_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/bridge/chat"
	"github.com/parley-operator/parley/hack/emulator"
)

func TestAnAlbumsCaptionComesFirst(t *testing.T) {
	r, server := newRig(t)
	group := server.Group(r.Bot, "team")
	r.Listen()
	server.Say(group, r.User, emulator.Post{Text: "compare", Mention: true, Files: []emulator.Attachment{{Name: "a.log"}, {Name: "b.log"}}})

	got := r.Received(2)
	assert.Equal(t, []string{"compare", "a.log", "", "b.log"}, []string{got[0].Text, got[0].Files[0].Name, got[1].Text, got[1].Files[0].Name})
	assert.True(t, got[0].Addressed)
	assert.NotEmpty(t, got[0].Album)
	assert.Equal(t, got[0].Album, got[1].Album)
}

func TestWhichFileAMessageHas(t *testing.T) {
	r, server := newRig(t)
	r.Listen()
	for content, want := range map[string]chat.File{
		`"photo":[{"file_id":"m","width":1280,"file_size":2},{"file_id":"l","width":2560,"file_size":4000000},{"file_id":"s","width":90}]`: {
			Ref: "m", Name: "photo", Size: 2,
		},
		`"animation":{"file_id":"a"},"document":{"file_id":"a","file_name":"silent.mp4"}`: {Ref: "a", Name: "silent.mp4"},
	} {
		got := heard(r, func() {
			server.Push(r.Bot, "message", `{"message_id":1,"date":1,"chat":{"id":7,"type":"private"},"from":{"id":7},`+content+`}`)
		})
		require.Len(t, got, 1)
		assert.Equal(t, []chat.File{want}, got[0].Files)
		assert.Empty(t, got[0].Unsupported)
	}
}

func TestAFileBeyondTheBotAPIsLimitIsRefused(t *testing.T) {
	r, _ := newRig(t)
	r.Listen()

	assert.Contains(t, r.Withheld(r.Attach(emulator.Attachment{Name: "dump", Data: make([]byte, 21<<20)}).Ref), "20 MB")
}
