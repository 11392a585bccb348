package feishu_test

import (
	"context"
	"errors"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	larkcore "github.com/larksuite/oapi-sdk-go/v3/core"
	"github.com/larksuite/oapi-sdk-go/v3/event/dispatcher"
	"github.com/larksuite/oapi-sdk-go/v3/event/dispatcher/callback"
	larkim "github.com/larksuite/oapi-sdk-go/v3/service/im/v1"
	larkws "github.com/larksuite/oapi-sdk-go/v3/ws"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/hack/emulator"
	"github.com/parley-operator/parley/hack/emulator/feishu"
)

type fixture struct {
	*feishu.Server
	url    string
	bot    emulator.Bot
	user   emulator.User
	direct emulator.Chat
}

func start(t *testing.T) fixture {
	f := fixture{Server: feishu.New()}
	server := httptest.NewServer(f.Server)
	t.Cleanup(server.Close)
	f.url, f.bot, f.user = server.URL, f.AddBot("parley"), f.AddUser("listed")
	f.direct = f.Direct(f.bot, f.user)
	return f
}

// The adapter has its own socket, so this is what holds the emulator to the SDK's reading of the protocol.
func TestTheSDKsClientReceivesAndAnswers(t *testing.T) {
	f := start(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var offers atomic.Int32
	events := dispatcher.NewEventDispatcher("", "").OnP2MessageReceiveV1(func(_ context.Context, e *larkim.P2MessageReceiveV1) error {
		defer f.Notify()
		assert.JSONEq(t, `{"text":"@_user_1 hello"}`, *e.Event.Message.Content)
		assert.Equal(t, f.bot.ID, *e.Event.Message.Mentions[0].Id.OpenId)
		if offers.Add(1) == 1 {
			return errors.New("not stored")
		}
		return nil
	}).OnP2CardActionTrigger(func(_ context.Context, e *callback.CardActionTriggerEvent) (*callback.CardActionTriggerResponse, error) {
		return &callback.CardActionTriggerResponse{Toast: &callback.Toast{Content: e.Event.Action.Value["data"].(string)}}, nil
	})
	client := larkws.NewClient(f.bot.Secrets["appID"], f.bot.Secrets["appSecret"], larkws.WithDomain(f.url), larkws.WithEventHandler(events))
	go func() { _ = client.Start(ctx) }()

	id := f.Say(f.direct, f.user, emulator.Post{Text: "hello", Mention: true})
	require.NoError(t, f.Wait(ctx, func() bool { return offers.Load() == 1 }))
	f.Advance(15 * time.Second)
	require.NoError(t, f.Wait(ctx, func() bool { return f.Unacknowledged(f.bot) == 0 }))
	assert.EqualValues(t, 2, offers.Load())

	notice, err := f.Click(ctx, f.direct, f.user, id, emulator.Button{Data: "pressed"})
	require.NoError(t, err)
	assert.Equal(t, "pressed", notice)
}

func TestCardsAreReadAndRefusedAsDocumented(t *testing.T) {
	f := start(t)
	im := larkim.New(&larkcore.Config{
		BaseUrl: f.url, AppId: f.bot.Secrets["appID"], AppSecret: f.bot.Secrets["appSecret"], AppType: larkcore.AppTypeSelfBuilt,
		EnableTokenCache: true, Logger: larkcore.NewDefaultLogger(larkcore.LogLevelError), Serializable: &larkcore.DefaultSerialization{},
	})
	send := func(texts ...string) int {
		card := `{"schema":"2.0","body":{"elements":[{"tag":"markdown","content":"` + strings.Join(texts, `"},{"tag":"markdown","content":"`) + `"}]}}`
		body := larkim.NewCreateMessageReqBodyBuilder().ReceiveId(f.direct.ID).MsgType("interactive").Content(card).Build()
		resp, err := im.Message.Create(t.Context(), larkim.NewCreateMessageReqBuilder().ReceiveIdType("chat_id").Body(body).Build())
		require.NoError(t, err)
		return resp.Code
	}
	const table = `| a |\n|---|\n| 1 |\n\n`
	assert.Equal(t, 230099, send(strings.Repeat(table, 5)))
	assert.Equal(t, 230099, send(strings.Repeat(table, 3), strings.Repeat(table, 3)))
	assert.Equal(t, 230099, send(make([]string, 201)...))
	assert.Equal(t, 230099, send("![a](https://example.com/a.png)"))
	assert.Equal(t, 230025, send(strings.Repeat("漢", 10_000)))

	f.Advance(time.Second)
	require.Zero(t, send(`<at id=a></at> \\<at id=b> &#60;at id=c> `+"`<at id=d>`"))
	assert.Equal(t, []string{"<at id=a>", "<at id=b>"}, f.View(f.direct).Messages[0].Pings)
}
