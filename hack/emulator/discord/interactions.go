package discord

import (
	"context"
	"crypto/rand"
	"errors"
	"regexp"
	"slices"
	"time"

	"github.com/parley-operator/parley/hack/emulator"
)

// The types of interaction and of response.
const (
	slashInteraction = 2
	clickInteraction = 3

	messageResponse  = 4
	deferredResponse = 5
)

const respondWithin = 3 * time.Second

var commandName = regexp.MustCompile(`^[-_a-z0-9]{1,32}$`)

type command struct {
	Name        string    `json:"name"`
	Description string    `json:"description"`
	Type        int       `json:"type,omitempty"`
	Options     []command `json:"options,omitempty"`
}

func (c command) invalid() bool {
	return !commandName.MatchString(c.Name) || c.Description == "" || length(c.Description) > 100 || slices.ContainsFunc(c.Options, command.invalid)
}

type option struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type interactionData struct {
	Name     string   `json:"name,omitempty"`
	Options  []option `json:"options,omitempty"`
	CustomID string   `json:"custom_id,omitempty"`
}

type interaction struct {
	ID          string          `json:"id"`
	Type        int             `json:"type"`
	Application string          `json:"application_id"`
	Token       string          `json:"token"`
	Guild       string          `json:"guild_id,omitempty"`
	Channel     string          `json:"channel_id"`
	Member      member          `json:"member,omitzero"`
	User        user            `json:"user,omitzero"`
	Data        interactionData `json:"data"`

	acknowledged, answered bool
	notice                 string
	failure                error
}

func (s *Server) getCommands(req *request) (any, *refusal) {
	if req.PathValue("application") != req.bot.application {
		return nil, errMissingAccess
	}
	return append([]command{}, req.bot.commands...), nil
}

func (s *Server) setCommands(req *request) (any, *refusal) {
	commands, refused := decode[[]command](req.body)
	if refused != nil || slices.ContainsFunc(commands, command.invalid) {
		return nil, errInvalidBody
	}
	if req.PathValue("application") == req.bot.application {
		req.bot.commands = commands
	}
	return s.getCommands(req)
}

// Click implements emulator.Actor. It fails if the bot's answer is late, or shown to others too.
func (s *Server) Click(ctx context.Context, in emulator.Chat, from emulator.User, _ string, button emulator.Button) (string, error) {
	return s.interact(ctx, in, from, clickInteraction, interactionData{CustomID: button.Data})
}

// Slash is Click for a slash command, with a value for its first option if that is not empty. It waits
// until the bot has registered the command.
func (s *Server) Slash(ctx context.Context, in emulator.Chat, from emulator.User, name, value string) (string, error) {
	var found command
	err := s.await(ctx, func() bool {
		return slices.ContainsFunc(s.bots[in.Bot].commands, func(c command) bool { found = c; return c.Name == name })
	})
	if err != nil {
		return "", err
	}
	data := interactionData{Name: name}
	if value != "" {
		data.Options = []option{{Name: found.Options[0].Name, Value: value}}
	}
	return s.interact(ctx, in, from, slashInteraction, data)
}

func (s *Server) interact(ctx context.Context, in emulator.Chat, from emulator.User, kind int, data interactionData) (string, error) {
	i := &interaction{Type: kind, Token: rand.Text(), Data: data}
	s.change(func() {
		c, bot := s.channelOf(in), s.bots[in.Bot]
		i.ID, i.Application, i.Guild, i.Channel = s.newID().String(), bot.application, c.Guild, c.ID
		if c.guild == nil {
			i.User = s.users[from.ID]
		} else {
			i.Member = c.guild.member(from.ID)
			i.Member.User = s.users[from.ID]
		}
		s.interactions[i.Token], c.latest = i, newEvent("INTERACTION_CREATE", i)
		bot.dispatch(c.latest)
	})
	if err := s.await(ctx, func() bool { return i.answered }); err != nil {
		return "", err
	}
	return i.notice, i.failure
}

func (s *Server) await(ctx context.Context, done func() bool) error {
	return s.Wait(ctx, func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		return done()
	})
}

func (s *Server) callback(req *request) (any, *refusal) {
	response, refused := decode[struct {
		Type int
		Data draft
	}](req.body)
	i := s.interactions[req.PathValue("token")]
	switch {
	case i == nil || i.ID != req.PathValue("id"):
		return nil, errUnknownInteraction
	case i.acknowledged:
		return nil, errAcknowledged
	case refused != nil, response.Type != messageResponse && response.Type != deferredResponse:
		return nil, errInvalidBody
	}
	i.acknowledged = true
	if s.Now().Sub(number(i.ID).Time()) > respondWithin {
		i.answered, i.failure = true, errors.New("this interaction failed")
		return nil, errUnknownInteraction
	}
	if flags := response.Data.Flags; flags == nil || *flags&ephemeral == 0 {
		i.failure = errors.New("the response is shown to everyone")
	}
	if response.Type == deferredResponse {
		return nil, nil
	}
	return nil, i.answer(req, response.Data)
}

func (s *Server) editOriginal(req *request) (any, *refusal) {
	d, refused := decode[draft](req.body)
	i := s.interactions[req.PathValue("token")]
	switch {
	case i == nil || !i.acknowledged || i.answered || i.Application != req.PathValue("id"):
		return nil, errUnknownWebhook
	case refused != nil:
		return nil, refused
	}
	return message{ID: i.ID, Content: d.Content}, i.answer(req, d)
}

func (i *interaction) answer(req *request, d draft) (refused *refusal) {
	req.call.Content, refused = d.apply(&message{})
	i.notice, i.answered = req.call.Text, refused == nil
	return refused
}
