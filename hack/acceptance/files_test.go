package acceptance

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/api/v1alpha1"
	"github.com/parley-operator/parley/hack/emulator"
	"github.com/parley-operator/parley/hack/model"
	"github.com/parley-operator/parley/hack/scene"
)

// pictures returns so many different ones, as they are posted and as the model should get them.
func pictures(t *testing.T, n int) (posted []emulator.Attachment, seen []model.Image) {
	for side := range n {
		var encoded bytes.Buffer
		require.NoError(t, png.Encode(&encoded, image.NewGray(image.Rect(0, 0, 16+side, 16))))
		posted = append(posted, emulator.Attachment{Kind: emulator.Picture, Name: "screen.png", Data: encoded.Bytes()})
		seen = append(seen, model.Image{MediaType: "image/png", Data: encoded.Bytes()})
	}
	return posted, seen
}

func TestPicturesReachTheModelInOneRun(t *testing.T) {
	t.Parallel()
	for _, platform := range platformTypes {
		t.Run(string(platform), func(t *testing.T) {
			s := start(t, scene.Options{Type: platform, Script: always(model.Say{Text: "Seen."})})
			posted, seen := pictures(t, 3)
			room, turns := s.Direct, 1
			if platform == "telegram" {
				// An album is a message for each picture, and only one has the mention.
				room, turns = s.Group("team"), len(posted)
			}

			room.Post(emulator.Post{Text: "compare these", Mention: !room.Direct, Files: posted})

			room.Await("Seen.")
			s.Settle(turns)
			require.Len(t, s.Asked(), 1)
			asked := s.Asked()[0]
			// Claude Code follows the prompt with a note for each picture.
			assert.Contains(t, asked.Prompt, "compare these")
			assert.Equal(t, seen, asked.Images)
			assert.Len(t, room.View().From(s.Bot.User), 1, "nothing but the answer is left")
		})
	}
}

func TestQueuedDocumentOutlivesTheManagerAndGetsASafeName(t *testing.T) {
	gate := newGate()
	s := stage.Start(t, scene.Options{Script: gate.script})
	held(s, s.Direct)
	document := emulator.Attachment{Name: "../../$(touch x) notes.txt", Data: bytes.Repeat([]byte("a line\n"), 50_000)}
	s.Direct.Post(emulator.Post{Text: "read this", Files: []emulator.Attachment{document}})
	s.Drain()

	withoutManager(t, gate.open)

	s.Direct.Await("Echo: read this")
	const name = "uploads/touch_x__notes.txt"
	assert.Equal(t, []string{"hold on", "read this\n\nAttached, in the working directory: " + name}, s.Prompts())
	stored, err := os.ReadFile(workFile(s, name))
	require.NoError(t, err)
	assert.True(t, bytes.Equal(document.Data, stored))
}

func oneMiB(b *v1alpha1.BridgeSpec) { b.Limits.FileMiB = 1 }

var oversized = []emulator.Attachment{{Kind: emulator.Picture, Data: make([]byte, 1<<20+1)}}

func TestPictureKnownToBeTooLargeIsRefusedAtOnce(t *testing.T) {
	s := start(t, scene.Options{Spec: oneMiB})

	s.Direct.Post(emulator.Post{Text: "look", Files: oversized})

	s.Direct.Await("at most 1 MiB, so nothing was run")
	assert.Empty(t, s.Turns())
}

// Feishu does not tell a file's size.
func TestPictureThatCannotBeFetchedRunsNothing(t *testing.T) {
	s := start(t, scene.Options{Type: "feishu", Spec: oneMiB})

	s.Direct.Post(emulator.Post{Text: "look", Files: []emulator.Attachment{{Kind: emulator.Picture, Lost: true}}})
	assert.Regexp(t, "(?i)nothing was run", s.Direct.Await("it has been deleted").Text)
	s.Direct.Post(emulator.Post{Text: "look", Files: oversized})
	assert.Regexp(t, "(?i)nothing was run", s.Direct.Await("larger than the limit of 1 MiB").Text)

	s.Settle(2)
	assert.Empty(t, s.Asked())
	left, err := os.ReadDir(workFile(s, "uploads"))
	require.NoError(t, err)
	assert.Empty(t, left)
}
