package feishu

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"time"
)

const (
	streamingLife = 10 * time.Minute
	entityLife    = 14 * 24 * time.Hour
)

// entity is a card that CardKit keeps apart from the message that shows it.
type entity struct {
	app      *app
	id       string
	card     card
	created  time.Time
	sequence int
	// enabled is when streaming was last turned on.
	enabled time.Time
	message *message
}

// change is the body of any operation on an entity.
type change struct {
	Sequence int                         `json:"sequence"`
	Card     struct{ Type, Data string } `json:"card"`
	Settings string                      `json:"settings"`
	Partial  string                      `json:"partial_element"`
	Content  string                      `json:"content"`
}

// Streaming reports whether a message is a card in streaming mode, which cannot be forwarded.
func (s *Server) Streaming(id string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	e := s.messages[id].entity
	return e != nil && e.card.Config.Streaming && s.Now().Sub(e.enabled) < streamingLife
}

func (s *Server) createEntity(req *request) (object, *refusal) {
	body, _ := decode[struct{ Type, Data string }](req.body)
	if body.Type != "card_json" {
		return nil, badParameter()
	}
	parsed, _, refused := renderCard(body.Data)
	if refused != nil {
		return nil, refused
	}
	s.serial++
	e := &entity{app: req.app, id: strconv.FormatInt(7e18+int64(s.serial), 10), card: parsed, created: s.Now(), enabled: s.Now()}
	s.cards[e.id] = e
	return data(object{"card_id": e.id}), nil
}

// entityIn returns the entity that a send names, or nil if it holds its own content.
func (s *Server) entityIn(req *request, body outgoing) (*entity, *refusal) {
	named, _ := decode[struct {
		Type string
		Data struct {
			ID string `json:"card_id"`
		}
	}](body.Content)
	switch e := s.cards[named.Data.ID]; {
	case named.Type != "card":
		return nil, nil
	case e == nil || e.app != req.app:
		return nil, badCard(11310, "cardid is invalid")
	case e.message != nil:
		return nil, badCard(200780, "card binding biz count over limit")
	default:
		return e, nil
	}
}

func (s *Server) convertID(req *request) (object, *refusal) {
	body, _ := decode[struct {
		ID string `json:"message_id"`
	}](req.body)
	msg := s.messages[body.ID]
	if msg == nil || msg.entity == nil {
		return nil, noEntity()
	}
	return data(object{"card_id": msg.entity.id}), nil
}

// operation wraps what all operations on an entity share. Apply works on a copy, which is kept if it
// is still a valid card.
func operation(apply func(*Server, *request, change, *entity) *refusal) func(*Server, *request) (object, *refusal) {
	return func(s *Server, req *request) (object, *refusal) {
		body, ok := decode[change](req.body)
		e := s.cards[req.PathValue("card")]
		switch {
		case !ok || body.Sequence < 1 || body.Sequence > math.MaxInt32:
			return nil, badParameter()
		case e == nil:
			return nil, noEntity()
		case e.app != req.app:
			return nil, refuse(300311, "The current application does not have permission to update/use this card")
		case s.Now().Sub(e.created) > entityLife:
			return nil, refuse(200750, "The card entity has expired")
		case body.Sequence <= e.sequence:
			return nil, refuse(300317, "The sequence number for operating on the card did not increment consecutively")
		}
		next := *e
		next.sequence, next.card.Body.Elements = body.Sequence, slices.Clone(e.card.Body.Elements)
		refused := apply(s, req, body, &next)
		_, shown, unfit := renderCard(encode(next.card))
		if refused = cmp.Or(refused, unfit, s.admit("card/"+e.id, 10)); refused != nil {
			return nil, refused
		}
		if *e = next; e.message != nil {
			s.republish(req, e.message, encode(e.card), shown)
		}
		return data(object{}), nil
	}
}

func (s *Server) replaceCard(_ *request, body change, e *entity) (refused *refusal) {
	if body.Card.Type != "card_json" {
		return badParameter()
	}
	e.card, _, refused = renderCard(body.Card.Data)
	return refused
}

func (s *Server) configureCard(_ *request, body change, e *entity) *refusal {
	settings, ok := decode[card](body.Settings)
	if !ok {
		return refuse(300122, "Failed to update card configuration")
	}
	e.card.Config.Streaming, e.enabled = settings.Config.Streaming, s.Now()
	return nil
}

func (s *Server) patchElement(req *request, body change, e *entity) *refusal {
	partial, ok := decode[element](body.Partial)
	if !ok || partial.Tag != "" {
		return refuse(300312, "Unable to update element tag")
	}
	return e.setText(req, partial.Content)
}

func (s *Server) streamText(req *request, body change, e *entity) *refusal {
	switch {
	case body.Content == "":
		return badParameter()
	case !e.card.Config.Streaming:
		return refuse(300309, "streaming mode is closed")
	case s.Now().Sub(e.enabled) >= streamingLife:
		return refuse(200850, "card streaming timeout")
	default:
		return e.setText(req, body.Content)
	}
}

func (e *entity) setText(req *request, text string) *refusal {
	elements := e.card.Body.Elements
	i := slices.IndexFunc(elements, func(el element) bool { return el.ID == req.PathValue("element") && el.Tag == "markdown" })
	if i < 0 {
		return refuse(300313, "Failed to update element properties")
	}
	elements[i].Content = text
	return nil
}

func badParameter() *refusal {
	return refuse(10002, "Your request contains an invalid request parameter.")
}

func noEntity() *refusal { return refuse(200740, "The card entity does not exist") }
