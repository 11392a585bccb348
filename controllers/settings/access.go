package settings

import (
	"github.com/parley-operator/parley/api/v1alpha1"
	"github.com/parley-operator/parley/bridge/access"
)

// Suspender names the object whose suspend pauses a chat. It is empty if none does.
func Suspender(bridge *v1alpha1.Bridge, platform *v1alpha1.Platform, binding *v1alpha1.ChannelBinding) string {
	switch {
	case bridge.Spec.Suspend:
		return "Bridge " + bridge.Name
	case platform.Suspend:
		return "platform " + string(platform.Name)
	case binding != nil && binding.Spec.Suspend:
		return "ChannelBinding " + binding.Name
	default:
		return ""
	}
}

// Access returns who is heard under a binding, which may be nil.
func Access(platform *v1alpha1.Platform, binding *v1alpha1.ChannelBinding) access.Rules {
	rules := access.Rules{
		Users:      ids(platform.AllowedUsers),
		Chats:      ids(platform.AllowedChats),
		BindDirect: platform.AutoBind != v1alpha1.AutoBindNone,
		BindGroups: platform.AutoBind == v1alpha1.AutoBindAll,
	}
	if binding != nil {
		rules.Binding = &access.Binding{Chat: binding.Spec.Chat.String(), Automatic: binding.Automatic(), Users: ids(binding.Spec.AllowedUsers)}
	}
	return rules
}

func ids(list []v1alpha1.ID) []string {
	trimmed := make([]string, len(list))
	for i, id := range list {
		trimmed[i] = id.String()
	}
	return trimmed
}
