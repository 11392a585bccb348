package telegram

import (
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/go-telegram/bot/models"

	"github.com/parley-operator/parley/hack/emulator"
)

const (
	typingLasts     = 5 * time.Second
	draftLasts      = 30 * time.Second
	maxCallbackData = 64
	maxRowButtons   = 8
)

// target returns where a request writes, if the bot may write there.
func (s *Server) target(req *request) (emulator.Chat, *refusal) {
	chat := req.bot.chats[req.call.Chat]
	if chat == nil {
		return emulator.Chat{}, badRequest("chat not found")
	}
	to := emulator.Chat{
		Bot: req.call.Bot, ID: req.call.Chat, Thread: req.call.Thread, Direct: chat.Type == models.ChatTypePrivate,
	}
	switch {
	case chat.migratedTo != 0:
		refused := badRequest("group chat was upgraded to a supergroup chat")
		refused.Parameters.MigrateToChatID = chat.migratedTo
		return to, refused
	case s.Blocked(to) && to.Direct:
		return to, refuse(http.StatusForbidden, "bot was blocked by the user")
	case s.Blocked(to):
		return to, refuse(http.StatusForbidden, "bot was kicked from the "+string(chat.Type)+" chat")
	case to.Thread != "" && chat.topics[to.Thread] == nil:
		return to, badRequest("message thread not found")
	}
	return to, nil
}

// messageLimits hold for sends and edits together. Telegram gives one message a second in a chat
// "with short bursts", and no size for the burst: ten is this emulator's reading.
func messageLimits(to emulator.Chat) []emulator.Limit {
	key := to.Bot + "/messages/" + to.ID
	limits := []emulator.Limit{
		{Key: to.Bot, Calls: 30, Per: time.Second},
		{Key: key, Calls: 10, Per: time.Second},
		{Key: key, Calls: 20, Per: 10 * time.Second},
		{Key: key, Calls: 70, Per: time.Minute},
	}
	if !to.Direct {
		limits = append(limits, emulator.Limit{Key: key, Calls: 20, Per: time.Minute})
	}
	return limits
}

// actionLimits hold for drafts and chat actions together.
func actionLimits(to emulator.Chat) []emulator.Limit {
	key := to.Bot + "/actions/" + to.ID
	return []emulator.Limit{{Key: key, Calls: 20, Per: 5 * time.Second}, {Key: key, Calls: 40, Per: 30 * time.Second}}
}

// admit returns where a request writes, once it has been counted against that chat's limits.
func (s *Server) admit(req *request, limits func(emulator.Chat) []emulator.Limit) (emulator.Chat, *refusal) {
	to, refused := s.target(req)
	if refused != nil {
		return to, refused
	}
	if wait := s.Admit(limits(to)...); wait > 0 {
		return to, throttled(wait)
	}
	return to, nil
}

func (s *Server) sendMessage(req *request) (any, *refusal) {
	to, msg, refused := s.readMessage(req)
	if refused != nil {
		return nil, refused
	}
	if msg.ReplyTo, refused = s.readReply(req, to); refused != nil {
		return nil, refused
	}
	sent := s.compose(to, req.bot.user)
	sent.Text = msg.Text
	msg.ID, msg.From, msg.SentAt = strconv.Itoa(sent.ID), neutral(req.bot.user), s.Now()
	msg.Silent = req.form.Get("disable_notification") == "true"
	req.bot.chats[to.ID].entities[msg.ID] = req.form.Get("entities")
	req.call.Message, req.call.Content = msg.ID, msg.Content
	s.Append(to, msg)
	return sent, nil
}

func (s *Server) editMessageText(req *request) (any, *refusal) {
	to, msg, refused := s.readMessage(req)
	if refused != nil {
		return nil, refused
	}
	id, entities := req.call.Message, req.bot.chats[to.ID].entities
	old, found := s.Find(to, id)
	switch {
	case !found:
		return nil, badRequest("message to edit not found")
	case old.From.ID != to.Bot:
		return nil, badRequest("message can't be edited")
	case old.Text == msg.Text && entities[id] == req.form.Get("entities") && slices.Equal(old.Buttons, msg.Buttons):
		return nil, badRequest("message is not modified: specified new message content and reply markup " +
			"are exactly the same as a current content and reply markup of the message")
	}
	entities[id] = req.form.Get("entities")
	req.call.Thread, req.call.Content = old.Thread, msg.Content
	s.Replace(to, id, msg.Content, msg.Buttons)
	return s.recall(to, id), nil
}

func (s *Server) deleteMessage(req *request) (any, *refusal) {
	to, refused := s.target(req)
	if refused != nil {
		return nil, refused
	}
	msg, found := s.Find(to, req.call.Message)
	switch {
	case !found:
		return nil, badRequest("message to delete not found")
	case msg.From.ID != to.Bot && !to.Direct:
		return nil, badRequest("message can't be deleted")
	}
	req.call.Thread = msg.Thread
	s.Delete(to, msg.ID)
	return true, nil
}

func (s *Server) sendMessageDraft(req *request) (any, *refusal) {
	to, refused := s.admit(req, actionLimits)
	switch {
	case refused != nil:
		return nil, refused
	case !to.Direct:
		return nil, badRequest("TEXTDRAFT_PEER_INVALID")
	case req.number("draft_id") == 0:
		return nil, badRequest("RANDOM_ID_INVALID")
	}
	content, refused := readContent(req)
	if refused != nil {
		return nil, refused
	}
	content.Fetches = nil // A draft is a chat action, which has no link preview.
	req.call.Message, req.call.Content = req.form.Get("draft_id"), content
	s.ShowPreview(to, content, draftLasts)
	return true, nil
}

func (s *Server) sendChatAction(req *request) (any, *refusal) {
	to, refused := s.admit(req, actionLimits)
	if refused != nil {
		return nil, refused
	}
	if req.form.Get("action") != string(models.ChatActionTyping) {
		return nil, badRequest("wrong parameter action in request")
	}
	s.ShowTyping(to, typingLasts)
	return true, nil
}

// readMessage admits a send or an edit, and reads what they have in common.
func (s *Server) readMessage(req *request) (to emulator.Chat, msg emulator.Message, refused *refusal) {
	if to, refused = s.admit(req, messageLimits); refused != nil {
		return to, msg, refused
	}
	if msg.Content, refused = readContent(req); refused != nil {
		return to, msg, refused
	}
	if msg.Text == "" {
		return to, msg, badRequest("message text is empty")
	}
	preview, refused := parameter[models.LinkPreviewOptions](req, "link_preview_options")
	if refused != nil {
		return to, msg, refused
	}
	if preview.IsDisabled != nil && *preview.IsDisabled {
		msg.Fetches = nil
	}
	msg.Buttons, refused = readButtons(req)
	return to, msg, refused
}

func readButtons(req *request) ([]emulator.Button, *refusal) {
	markup, refused := parameter[*models.InlineKeyboardMarkup](req, "reply_markup")
	if refused != nil || markup == nil {
		return nil, refused
	}
	if markup.InlineKeyboard == nil {
		return nil, badRequest(`field "inline_keyboard" must be of type Array`)
	}
	var buttons []emulator.Button
	for _, row := range markup.InlineKeyboard {
		for i, button := range row {
			switch {
			case button.CallbackData == "":
				return nil, badRequest("text buttons are unallowed in the inline keyboard")
			case len(button.CallbackData) > maxCallbackData:
				return nil, badRequest("BUTTON_DATA_INVALID")
			case button.Text == "" || i == maxRowButtons:
				return nil, badRequest("REPLY_MARKUP_INVALID")
			}
			buttons = append(buttons, emulator.Button{Label: button.Text, Data: button.CallbackData})
		}
	}
	return buttons, nil
}

func (s *Server) readReply(req *request, to emulator.Chat) (string, *refusal) {
	reply, refused := parameter[models.ReplyParameters](req, "reply_parameters")
	if refused != nil || reply.MessageID == 0 {
		return "", refused
	}
	parent, found := s.Find(to, strconv.Itoa(reply.MessageID))
	if !found && !reply.AllowSendingWithoutReply {
		return "", badRequest("message to be replied not found")
	}
	return parent.ID, nil
}
