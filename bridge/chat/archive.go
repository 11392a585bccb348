package chat

import (
	"context"
	"time"
)

// Archive is an Adapter whose platform has history. That lets Parley catch up after a gap, and follow a
// thread: there, follow-ups need no mention until a second person speaks.
//
// Each method makes its requests once, paging as needed. Parley repeats a call that fails.
type Archive interface {
	// Places returns the chats and threads in which something may have been written after a time. Known
	// are those with a conversation, most recently active first, which the platform may not list.
	Places(ctx context.Context, since time.Time, known []Address) ([]Address, error)

	// Missed returns what Listen would have delivered from one place after a time, oldest first. For a
	// chat that leaves out the replies in its threads.
	Missed(ctx context.Context, at Address, since time.Time) ([]Message, error)

	// Thread returns what others wrote in a message's thread before it, oldest first, from since on. Of
	// more than limit, it returns the thread's first message, if that is in range, and the latest ones.
	Thread(ctx context.Context, before Message, since time.Time, limit int) ([]Remark, error)
}

// Remark is something that a person or another bot wrote in a thread.
type Remark struct {
	Author User
	Bot    bool
	// Text includes the readable content of attachments, embeds and cards, and the names of files.
	Text string
}
