package telegram

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/hack/emulator"
)

type fixture struct {
	*Server
	sdk           *bot.Bot
	bot           emulator.Bot
	user          emulator.User
	direct, group emulator.Chat
}

func newFixture(t *testing.T) fixture {
	f := fixture{Server: New()}
	f.bot, f.user = f.AddBot("parley"), f.AddUser("listed")
	f.direct, f.group = f.Direct(f.bot, f.user), f.Group(f.bot, "team")
	server := httptest.NewServer(f.Server)
	t.Cleanup(server.Close)
	var err error
	f.sdk, err = bot.New(f.bot.Secrets["token"], bot.WithServerURL(server.URL))
	require.NoError(t, err)
	return f
}

func TestRefusedMessages(t *testing.T) {
	f := newFixture(t)
	entity := func(kind models.MessageEntityType, offset, length int) []models.MessageEntity {
		return []models.MessageEntity{{Type: kind, Offset: offset, Length: length, URL: "http://localhost"}}
	}
	for want, params := range map[string]bot.SendMessageParams{
		"message is too long":             {Text: strings.Repeat("🙂", 2049)},
		"message text is empty":           {Text: " \n\u202E"},
		"must be encoded in UTF-8":        {Text: "\xff"},
		"ends after the end of the text":  {Text: "a", Entities: entity("bold", 0, 2)},
		"a middle of a UTF-16 symbol":     {Text: "🙂", Entities: entity("bold", 0, 1)},
		"Wrong HTTP URL":                  {Text: "a", Entities: entity("text_link", 0, 1)},
		"ENTITY_BOUNDS_INVALID":           {Text: "ab", Entities: append(entity("bold", 0, 2), entity("code", 0, 1)...)},
		"ENTITIES_TOO_LONG":               {Text: "a", Entities: make([]models.MessageEntity, 101)},
		"message thread not found":        {Text: "a", MessageThreadID: 1},
		"message to be replied not found": {Text: "a", ReplyParameters: &models.ReplyParameters{MessageID: 9}},
		"BUTTON_DATA_INVALID": {Text: "a", ReplyMarkup: models.InlineKeyboardMarkup{
			InlineKeyboard: [][]models.InlineKeyboardButton{{{Text: "b", CallbackData: strings.Repeat("é", 33)}}},
		}},
	} {
		f.Advance(time.Minute)
		params.ChatID = f.direct.ID
		_, err := f.sdk.SendMessage(t.Context(), &params)
		require.ErrorIs(t, err, bot.ErrorBadRequest, want)
		assert.ErrorContains(t, err, want)
		assert.Contains(t, f.Calls()[len(f.Calls())-1].Refusal, want)
	}
	assert.Empty(t, f.View(f.direct).Messages)

	_, err := f.sdk.SendMessageDraft(t.Context(), &bot.SendMessageDraftParams{ChatID: f.group.ID, DraftID: "1", Text: "a"})
	assert.ErrorContains(t, err, "TEXTDRAFT_PEER_INVALID")
}

func TestUnguardedTextPingsLinksAndFetches(t *testing.T) {
	f := newFixture(t)
	_, err := f.sdk.SendMessage(t.Context(), &bot.SendMessageParams{
		ChatID:   f.direct.ID,
		Text:     "a.md 🙂 README.md main.go /path /etc/hosts @\u202Esomeone a@example.com #tag #1 https://example.com/@someone.",
		Entities: []models.MessageEntity{{Type: models.MessageEntityTypeCode, Length: 4}},
	})
	require.NoError(t, err)

	shown := f.View(f.direct).Messages[0]
	assert.Equal(t, []string{"a.md"}, shown.Code)
	assert.Equal(t, []string{"@someone"}, shown.Pings)
	assert.Equal(t, []string{"README.md", "/path", "a@example.com", "#tag", "https://example.com/@someone"}, shown.Links)
	assert.Equal(t, []string{"README.md", "https://example.com/@someone"}, shown.Fetches)
}

func TestEditsCountAgainstAGroupsLimit(t *testing.T) {
	f := newFixture(t)
	sent, err := f.sdk.SendMessage(t.Context(), &bot.SendMessageParams{ChatID: f.group.ID, Text: "start"})
	require.NoError(t, err)
	for calls := 2; calls <= 21; calls++ {
		require.NoError(t, err)
		f.Advance(time.Second)
		_, err = f.sdk.EditMessageText(t.Context(), &bot.EditMessageTextParams{ChatID: f.group.ID, MessageID: sent.ID, Text: fmt.Sprint(calls)})
	}
	var limited *bot.TooManyRequestsError
	require.ErrorAs(t, err, &limited)
	assert.LessOrEqual(t, limited.RetryAfter, 40)
	assert.True(t, f.Calls()[len(f.Calls())-1].Throttled)
}

// serve makes a call without a network, so that many fit in a short window on any machine.
func (f fixture) serve(call string) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	f.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/bot"+f.bot.Secrets["token"]+"/"+call, nil))
	return response
}

func TestDraftsAndChatActionsShareALimit(t *testing.T) {
	f := newFixture(t)
	draft, typing := "sendMessageDraft?draft_id=1&text=a&chat_id="+f.direct.ID, "sendChatAction?action=typing&chat_id="+f.direct.ID
	for range 20 {
		f.Advance(600 * time.Millisecond)
		require.Equal(t, http.StatusOK, f.serve(draft).Code)
		require.Equal(t, http.StatusOK, f.serve(typing).Code)
	}
	assert.Equal(t, http.StatusTooManyRequests, f.serve(draft).Code)
	assert.Equal(t, http.StatusOK, f.serve("sendMessage?text=a&chat_id="+f.direct.ID).Code)
}

func TestUpdatesStayUntilConfirmed(t *testing.T) {
	f := newFixture(t)
	poll := func(query string) (ids []int64) {
		var response struct{ Result []models.Update }
		require.NoError(t, json.Unmarshal(f.serve("getUpdates?"+query).Body.Bytes(), &response))
		for _, update := range response.Result {
			ids = append(ids, update.ID)
		}
		return ids
	}
	f.RestartUpdateIDs(f.bot, 1)
	id := f.Say(f.direct, f.user, emulator.Post{Text: "first"})
	f.Edit(f.direct, id, "edited")

	assert.Equal(t, []int64{1}, poll("limit=1"))
	assert.Equal(t, []int64{1, 2}, poll(`allowed_updates=["message"]`), "a filter leaves queued updates alone")
	f.Edit(f.direct, id, "edited again")
	assert.Equal(t, []int64{2}, poll("offset=2"), "and stays in force")
	assert.Empty(t, poll("offset=3"))
	assert.Zero(t, f.Unacknowledged(f.bot))
}
