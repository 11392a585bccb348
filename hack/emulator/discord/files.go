package discord

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/parley-operator/parley/hack/emulator"
)

const (
	downloadPattern = "GET /attachments/{channel}/{message}/{file}/{name}"
	urlLasts        = 24 * time.Hour
)

type file struct {
	ID       string `json:"id"`
	Filename string `json:"filename"`
	Size     int    `json:"size"`
	// URL is set only in a message that was asked for, since it needs a request's host.
	URL string `json:"url,omitempty"`

	content emulator.Attachment
}

type sticker struct {
	Name string `json:"name"`
}

func (s *Server) attach(m *message, attachment emulator.Attachment) {
	if attachment.Kind == emulator.Sticker {
		m.Stickers = append(m.Stickers, sticker{attachment.Name})
		return
	}
	if attachment.Kind == emulator.Voice {
		m.Flags |= voiceMessage
	}
	m.Attachments = append(m.Attachments, file{ID: s.newID().String(), Filename: attachment.Name, Size: len(attachment.Data), content: attachment})
}

// signed returns a message with fresh URLs for its attachments.
func (s *Server) signed(m message, host string) message {
	m.Attachments = slices.Clone(m.Attachments)
	for i, f := range m.Attachments {
		m.Attachments[i].URL = fmt.Sprintf("http://%s/attachments/%s/%s/%s/%s?ex=%x",
			host, m.Channel, m.ID, f.ID, url.PathEscape(f.Filename), s.Now().Add(urlLasts).Unix())
	}
	return m
}

// download is the CDN. Discord's ignores a token; this one refuses it, so that tests see it.
func (s *Server) download(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Authorization") != "" {
		http.Error(w, "the CDN takes no token", http.StatusBadRequest)
		return
	}
	s.ServeFile(w, r, "", s.fileAt(r))
}

func (s *Server) fileAt(r *http.Request) *emulator.Attachment {
	s.mu.Lock()
	defer s.mu.Unlock()
	expires, _ := strconv.ParseInt(r.FormValue("ex"), 16, 64)
	in := s.channels[r.PathValue("channel")]
	if in == nil || s.Now().Unix() > expires {
		return nil
	}
	if m := in.find(r.PathValue("message")); m != nil {
		for _, f := range m.Attachments {
			if f.ID == r.PathValue("file") {
				return &f.content
			}
		}
	}
	return nil
}
