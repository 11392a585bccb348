package chat

import (
	"context"
	"time"
)

// Sink takes what an adapter receives. A method that returns an error has not stored the event: the
// adapter leaves it unacknowledged and offers it again. Offering an event twice is harmless.
type Sink interface {
	// Message takes a new message from a person. Adapters drop edits and bots' messages.
	Message(ctx context.Context, msg Message) error

	// Click takes a button press and returns a short notice to show to the person who pressed.
	Click(ctx context.Context, click Click) (string, error)

	// Moved says that a chat has a new id.
	Moved(ctx context.Context, from, to string) error

	// Health reports the connection's state: nil once it works, else why it does not.
	Health(err error)
}

// User is a person on a platform.
type User struct {
	// ID is empty when the platform hides who wrote, as with an anonymous admin.
	ID   string
	Name string
}

// Message is something that a person wrote.
type Message struct {
	// ID is unique within the chat, and the same on every redelivery.
	ID       string
	Address  Address
	ChatName string
	Sender   User
	SentAt   time.Time
	// Text is what was written, without a mention of this bot at its start or after a command.
	Text string
	// Addressed is true if the message mentions this bot, replies to it or is a command for it.
	Addressed bool
	// ReplyTo is the id of the message that this one replies to.
	ReplyTo string
	// Unsupported names content that came with the message and cannot be passed on, such as "photo".
	Unsupported string
}

// Click is a press on one of the bot's buttons.
type Click struct {
	// Address is where the button's message is.
	Address Address
	Sender  User
	Data    string
}
