// Package v1alpha1 holds the four kinds of the parley.dev API group.
// +kubebuilder:object:generate=true
// +groupName=parley.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the group and version of these kinds.
var GroupVersion = schema.GroupVersion{Group: "parley.dev", Version: "v1alpha1"}

// AddToScheme registers the kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&Bridge{}, &BridgeList{},
		&ChannelBinding{}, &ChannelBindingList{},
		&Conversation{}, &ConversationList{},
		&Turn{}, &TurnList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
