package discord

import (
	"context"
	"slices"

	"github.com/disgoorg/disgo/rest"
	"github.com/disgoorg/snowflake/v2"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/parley-operator/parley/bridge/chat"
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
	return &directory{client: client, channels: newCache[channel](maxChannels), ownRoles: newCache[snowflake.ID](remembered)}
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

func (d *directory) locate(ctx context.Context, id snowflake.ID, direct bool) (place, error) {
	if direct {
		return place{address: chat.Address{Chat: id.String(), Direct: true}}, nil
	}
	in, err := d.channel(ctx, id)
	at := place{address: in.address(), channel: in}
	if err == nil && in.isThread() {
		at.channel, err = d.channel(ctx, in.Parent)
	}
	at.venue.Within = []string{at.channel.Guild.String()}
	if category := at.channel.Parent; category != 0 {
		at.venue.Within = append(at.venue.Within, category.String())
	}
	return at, err
}

func (d *directory) ownRole(ctx context.Context, guild, bot snowflake.ID) (snowflake.ID, error) {
	own, known := d.ownRoles.Get(guild)
	if known {
		return own, nil
	}
	var roles []role
	if err := d.client.read(ctx, rest.GetRoles.Compile(nil, guild), &roles); err != nil {
		return 0, err
	}
	if i := slices.IndexFunc(roles, func(r role) bool { return r.Tags.Bot == bot }); i >= 0 {
		own = roles[i].ID
	}
	d.ownRoles.Add(guild, own)
	return own, nil
}
