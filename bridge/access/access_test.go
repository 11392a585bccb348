package access

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/parley-operator/parley/bridge/chat"
)

func TestCheck(t *testing.T) {
	user := chat.User{ID: "U1", Groups: []string{"team"}}
	group, direct := chat.Address{Chat: "C1"}, chat.Address{Chat: "D1", Direct: true}
	users := []string{"u1"}
	for name, c := range map[string]struct {
		rules Rules
		user  chat.User
		at    chat.Address
		venue chat.Venue
		want  Verdict
	}{
		"an empty list admits nobody":     {Rules{BindGroups: true}, user, group, chat.Venue{}, UnlistedUser},
		"a hidden sender matches nothing": {Rules{Users: []string{"", "team"}, BindGroups: true}, chat.User{Groups: user.Groups}, group, chat.Venue{}, UnlistedUser},
		"a listed user binds":             {Rules{Users: users, BindGroups: true}, user, group, chat.Venue{}, Bind},
		"a listed group binds":            {Rules{Users: []string{"team"}, BindGroups: true}, user, group, chat.Venue{}, Bind},
		"only direct chats bind":          {Rules{Users: users, BindDirect: true}, user, group, chat.Venue{}, Unbound},
		"a binding admits":                {Rules{Users: users, Binding: &Binding{}}, user, group, chat.Venue{}, Admit},
		"a binding narrows":               {Rules{Users: users, Binding: &Binding{Users: []string{"U2"}}}, user, group, chat.Venue{}, NotInBinding},
		"a binding cannot widen":          {Rules{Users: []string{"U2"}, Binding: &Binding{Users: users}}, user, group, chat.Venue{}, UnlistedUser},
		"the chats bound every binding":   {Rules{Users: users, Chats: []string{"C2"}, Binding: &Binding{Chat: "C1"}}, user, group, chat.Venue{}, UnlistedChat},
		"a moved chat stays listed":       {Rules{Users: users, Chats: []string{"old"}, Binding: &Binding{Chat: "old"}}, user, group, chat.Venue{}, Admit},
		"a server lists its channels":     {Rules{Users: users, Chats: []string{"G1"}, BindGroups: true}, user, group, chat.Venue{Within: []string{"G1"}}, Bind},
		"a user lists their direct chat":  {Rules{Users: users, Chats: users, BindDirect: true}, user, direct, chat.Venue{}, Bind},
		"a user lists no group":           {Rules{Users: users, Chats: users, BindGroups: true}, user, group, chat.Venue{}, UnlistedChat},
		"a chat that became shared":       {Rules{Users: users, Binding: &Binding{Automatic: true}}, user, group, chat.Venue{Shared: true}, Shared},
		"a declared shared chat":          {Rules{Users: users, Binding: &Binding{}}, user, group, chat.Venue{Shared: true}, Admit},
	} {
		assert.Equal(t, c.want, c.rules.Check(c.user, c.at, c.venue), name)
	}
}
