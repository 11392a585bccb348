package conversation

import (
	"context"
	"slices"
	"time"

	"github.com/parley-operator/parley/api/v1alpha1"
)

// albumPause ends an album, since no platform marks its last message.
const albumPause = time.Second

// restOfAlbum returns the other Turns whose files were sent with this one's. One with a caption of its
// own stays a prompt of its own.
func (p *pass) restOfAlbum(first *v1alpha1.Turn) []*v1alpha1.Turn {
	return slices.DeleteFunc(slices.Clone(p.queue), func(t *v1alpha1.Turn) bool {
		return first.Spec.Album == "" || t == first || !t.Open() || t.Spec.Album != first.Spec.Album || t.Spec.Prompt != v1alpha1.NoCaption
	})
}

func (p *pass) albumMayGrow(first *v1alpha1.Turn) bool {
	album := append([]*v1alpha1.Turn{first}, p.restOfAlbum(first)...)
	return first.Spec.Album != "" && !p.passed(album[len(album)-1].Spec.ReceivedAt.Add(albumPause))
}

// filesFor returns the files that a Turn's run takes.
func (p *pass) filesFor(first *v1alpha1.Turn) []v1alpha1.File {
	files := slices.Clone(first.Spec.Files)
	for _, turn := range p.restOfAlbum(first) {
		if len(files)+len(turn.Spec.Files) <= v1alpha1.MaxFiles {
			files = append(files, turn.Spec.Files...)
		}
	}
	return files
}

// endAlbum ends, without a word, the Turns whose files the head of the queue has taken along.
func (p *pass) endAlbum(ctx context.Context) error {
	head := p.queue.Head()
	if head == nil || head.Status.Run == nil {
		return nil
	}
	for _, turn := range p.restOfAlbum(head) {
		if len(turn.Spec.Files) > 0 && slices.Contains(head.Status.Run.Files, turn.Spec.Files[0]) {
			if err := p.conclude(ctx, turn, v1alpha1.OutcomeAnswered, ""); err != nil {
				return err
			}
		}
	}
	return nil
}
