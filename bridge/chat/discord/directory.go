package discord

import (
	"cmp"
	"context"
	"slices"

	"github.com/disgoorg/disgo/rest"
	"github.com/disgoorg/snowflake/v2"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/parley-operator/parley/bridge/chat"
	"github.com/parley-operator/parley/bridge/chat/transport"
)

// maxChannels is room for the channels and active threads of many large servers.
const maxChannels = 50_000

// directory knows the channels, which a message names only by id. Events keep it current, so it rarely
// has to ask.
type directory struct {
	client   *client
	channels *lru.Cache[snowflake.ID, channel]
	// ownRoles holds the role that Discord made for the bot in each server, or zero.
	ownRoles *lru.Cache[snowflake.ID, snowflake.ID]
}

func newDirectory(client *client) *directory {
	return &directory{
		client:   client,
		channels: transport.NewCache[snowflake.ID, channel](maxChannels),
		ownRoles: transport.NewCache[snowflake.ID, snowflake.ID](remembered),
	}
}

// place is where something was written.
type place struct {
	address chat.Address
	venue   chat.Venue
	// channel is the chat's channel, also for a thread. It is zero for a direct chat.
	channel channel
}

func (d *directory) learn(c channel) { d.channels.Add(c.ID, c) }

func (d *directory) learnGuild(g guild) {
	// A bot that is invited anew has another role.
	d.ownRoles.Remove(g.ID)
	for _, c := range slices.Concat(g.Channels, g.Threads) {
		if c.Guild == 0 {
			c.Guild = g.ID
		}
		d.learn(c)
	}
}

func (d *directory) channel(ctx context.Context, id snowflake.ID) (channel, error) {
	found, known := d.channels.Get(id)
	if known {
		return found, nil
	}
	err := d.client.read(ctx, rest.GetChannel.Compile(nil, id), &found)
	if err == nil {
		d.learn(found)
	}
	return found, err
}

// locate finds where a channel is. One that Discord will not describe is taken for a plain channel of the
// guild, which is zero if the caller does not know it.
func (d *directory) locate(ctx context.Context, id, guild snowflake.ID, direct bool) (place, error) {
	if direct {
		return place{address: chat.Address{Chat: id.String(), Direct: true}}, nil
	}
	in, err := d.channelOrPlain(ctx, id, guild)
	at := place{address: in.address(), channel: in}
	if err == nil && in.isThread() {
		at.channel, err = d.channelOrPlain(ctx, in.Parent, cmp.Or(in.Guild, guild))
	}
	for _, around := range []snowflake.ID{at.channel.Guild, at.channel.Parent} {
		if around != 0 {
			at.venue.Within = append(at.venue.Within, around.String())
		}
	}
	return at, err
}

func (d *directory) channelOrPlain(ctx context.Context, id, guild snowflake.ID) (channel, error) {
	found, err := d.channel(ctx, id)
	if lasting(err) && codeOf(err) != unknownChannel {
		return channel{ID: id, Name: id.String(), Guild: guild}, nil
	}
	return found, err
}

// ownRole is zero if Discord will not list the roles.
func (d *directory) ownRole(ctx context.Context, guild, bot snowflake.ID) (snowflake.ID, error) {
	own, known := d.ownRoles.Get(guild)
	if known {
		return own, nil
	}
	var roles []role
	if err := d.client.read(ctx, rest.GetRoles.Compile(nil, guild), &roles); lasting(err) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	if i := slices.IndexFunc(roles, func(r role) bool { return r.Tags.Bot == bot }); i >= 0 {
		own = roles[i].ID
	}
	d.ownRoles.Add(guild, own)
	return own, nil
}
