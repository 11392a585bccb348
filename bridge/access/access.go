// Package access decides who is heard where.
package access

import (
	"slices"
	"strings"

	"github.com/parley-operator/parley/bridge/chat"
)

// Rules are the lists that apply to one chat.
type Rules struct {
	// Users are the platform's listed users. Empty admits nobody.
	Users []string
	// Chats are the platform's listed chats. Empty allows all.
	Chats []string
	// BindDirect and BindGroups say where a first message may create a binding.
	BindDirect, BindGroups bool
	// Binding is the chat's binding, or nil.
	Binding *Binding
}

// Binding is the part of a chat's binding that concerns access.
type Binding struct {
	// Chat is the id that the binding declares, which stays listed after the platform changes it.
	Chat string
	// Users narrows Rules.Users, unless it is empty.
	Users []string
}

// Verdict is the result of Check.
type Verdict uint8

// The verdicts.
const (
	UnlistedUser Verdict = iota
	UnlistedChat
	// Unbound means that the chat has no binding and may not get one by itself.
	Unbound
	// NotInBinding means that the user is listed for the platform but not for this chat.
	NotInBinding
	// Bind admits the user once the chat has been given a binding.
	Bind
	Admit
)

// Check decides whether a user is heard at an address.
func (r Rules) Check(user chat.User, at chat.Address) Verdict {
	switch {
	case !listed(r.Users, user.ID):
		return UnlistedUser
	case !r.AllowsChat(at.Chat):
		return UnlistedChat
	case r.Binding != nil && len(r.Binding.Users) > 0 && !listed(r.Binding.Users, user.ID):
		return NotInBinding
	case r.Binding != nil:
		return Admit
	case at.Direct && r.BindDirect, !at.Direct && r.BindGroups:
		return Bind
	default:
		return Unbound
	}
}

// AllowsChat reports whether the platform's list of chats lets this one through.
func (r Rules) AllowsChat(id string) bool {
	return len(r.Chats) == 0 || listed(r.Chats, id) || r.Binding != nil && listed(r.Chats, r.Binding.Chat)
}

func listed(list []string, id string) bool {
	return id != "" && slices.ContainsFunc(list, func(entry string) bool { return strings.EqualFold(entry, id) })
}
