package discord

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/disgoorg/disgo/discord"
	"github.com/disgoorg/disgo/rest"

	"github.com/parley-operator/parley/bridge/chat"
	"github.com/parley-operator/parley/bridge/chat/transport"
)

var (
	// fileRef holds the ids of a channel, a message and an attachment.
	fileRef     = regexp.MustCompile(`^(\d+)/(\d+)/(\d+)$`)
	fileDomains = []string{"cdn.discordapp.com", "media.discordapp.net"}
)

// filesOf returns a message's files, and names what else came with it.
func filesOf(m message) (files []chat.File, unsupported string) {
	switch {
	case m.Flags.Has(discord.MessageFlagIsVoiceMessage):
		return nil, "voice message"
	case len(m.Stickers) > 0:
		unsupported = "sticker"
	case m.Poll != nil:
		unsupported = "poll"
	case len(m.Forwarded) > 0:
		unsupported = "forwarded message"
	}
	for _, file := range m.Attachments {
		files = append(files, chat.File{Ref: fmt.Sprintf("%s/%s/%s", m.Channel, m.ID, file.ID), Name: file.Filename, Size: file.Size})
	}
	return files, unsupported
}

// Download implements chat.Downloader. An attachment's URL expires, so the message is read again. The
// URL is signed, and needs no token.
func (a *adapter) Download(ctx context.Context, ref string) (io.ReadCloser, error) {
	ids := fileRef.FindStringSubmatch(ref)
	if ids == nil {
		return nil, transport.ErrBadRef
	}
	var m message
	if err := a.read(ctx, rest.GetMessage.Compile(nil, idOf(ids[1]), idOf(ids[2])), &m); err != nil {
		return nil, transport.ForDownload(err)
	}
	i := slices.IndexFunc(m.Attachments, func(file attachment) bool { return file.ID == idOf(ids[3]) })
	if i < 0 {
		return nil, transport.ErrDeleted
	}
	resp, err := a.http.Download(ctx, transport.Hosts{Base: a.base, Domains: fileDomains}, m.Attachments[i].URL, "")
	if err != nil {
		return nil, err
	}
	return resp.Body, nil
}
