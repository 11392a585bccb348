package scene

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/parley-operator/parley/api/v1alpha1"
)

// Patience is how long any wait lasts. It is only ever used up by a failure.
const Patience = 90 * time.Second

// Until waits for something in the cluster.
func (s *Scene) Until(what string, done func() bool) {
	s.T.Helper()
	err := wait.PollUntilContextTimeout(s.T.Context(), 50*time.Millisecond, Patience, true, func(context.Context) (bool, error) { return done(), nil })
	require.NoError(s.T, err, "waiting until %s", what)
}

// Create creates an object in the scene's namespace.
func (s *Scene) Create(object client.Object) {
	s.T.Helper()
	object.SetNamespace(s.Namespace)
	require.NoError(s.T, s.Client.Create(s.T.Context(), object))
}

// Delete deletes an object as kubectl does.
func (s *Scene) Delete(object client.Object) {
	s.T.Helper()
	require.NoError(s.T, s.Client.Delete(s.T.Context(), object, client.PropagationPolicy(metav1.DeletePropagationBackground)))
}

// Change reads an object again, changes it and writes the difference.
func (s *Scene) Change(object client.Object, change func()) {
	s.T.Helper()
	require.NoError(s.T, s.Client.Get(s.T.Context(), client.ObjectKeyFromObject(object), object))
	before := object.DeepCopyObject().(client.Object)
	change()
	require.NoError(s.T, s.Client.Patch(s.T.Context(), object, client.MergeFrom(before)))
}

// ChangeBridge changes the Bridge's spec, and waits until the manager has seen that.
func (s *Scene) ChangeBridge(change func(*v1alpha1.BridgeSpec)) {
	s.T.Helper()
	bridge := &v1alpha1.Bridge{ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: s.Bridge.Name}}
	s.Change(bridge, func() { change(&bridge.Spec) })
	s.AwaitReason(bridge, "")
}

// PutSecret creates or replaces a Secret.
func (s *Scene) PutSecret(name string, values map[string]string) {
	s.T.Helper()
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: name}}
	_, err := controllerutil.CreateOrUpdate(s.T.Context(), s.Client, secret, func() error {
		secret.Data, secret.StringData = nil, values
		return nil
	})
	require.NoError(s.T, err)
}

// AwaitReason waits until an object's Ready condition is current and has a reason, or any if it is empty.
func (s *Scene) AwaitReason(object client.Object, reason string) metav1.Condition {
	s.T.Helper()
	kind, err := apiutil.GVKForObject(object, s.Client.Scheme())
	require.NoError(s.T, err)
	var ready *metav1.Condition
	s.Until(kind.Kind+" "+object.GetName()+" is "+reason, func() bool {
		var raw unstructured.Unstructured
		raw.SetGroupVersionKind(kind)
		var current struct {
			Status v1alpha1.Observed `json:"status"`
		}
		if s.Client.Get(s.T.Context(), client.ObjectKeyFromObject(object), &raw) != nil ||
			runtime.DefaultUnstructuredConverter.FromUnstructured(raw.Object, &current) != nil {
			return false
		}
		ready = meta.FindStatusCondition(current.Status.Conditions, v1alpha1.ConditionReady)
		return ready != nil && ready.ObservedGeneration == raw.GetGeneration() && (reason == "" || ready.Reason == reason)
	})
	return *ready
}

func list[L client.ObjectList](s *Scene, into L) L {
	s.T.Helper()
	require.NoError(s.T, s.Client.List(s.T.Context(), into, client.InNamespace(s.Namespace)))
	return into
}

// Turns returns the scene's Turns, in the order in which they were received.
func (s *Scene) Turns() []v1alpha1.Turn {
	turns := list(s, &v1alpha1.TurnList{}).Items
	slices.SortFunc(turns, func(a, b v1alpha1.Turn) int { return a.Spec.ReceivedAt.Compare(b.Spec.ReceivedAt.Time) })
	return turns
}

// Settle waits until there are so many Turns and all have been put away. Nothing more is sent for them.
func (s *Scene) Settle(count int) (turns []v1alpha1.Turn) {
	s.T.Helper()
	s.Until("every Turn is put away", func() bool {
		turns = s.Turns()
		return len(turns) >= count && !slices.ContainsFunc(turns, func(t v1alpha1.Turn) bool { return t.Labels[v1alpha1.LabelFinished] == "" })
	})
	require.Len(s.T, turns, count)
	return turns
}

// Bindings returns the scene's ChannelBindings.
func (s *Scene) Bindings() []v1alpha1.ChannelBinding {
	return list(s, &v1alpha1.ChannelBindingList{}).Items
}

// Conversations returns the scene's Conversations.
func (s *Scene) Conversations() []v1alpha1.Conversation {
	return list(s, &v1alpha1.ConversationList{}).Items
}

// Conversation waits for the scene's only Conversation.
func (s *Scene) Conversation() *v1alpha1.Conversation {
	s.T.Helper()
	s.Until("there is one Conversation", func() bool { return len(s.Conversations()) == 1 })
	return &s.Conversations()[0]
}

// Jobs returns the scene's Jobs.
func (s *Scene) Jobs() []batchv1.Job { return list(s, &batchv1.JobList{}).Items }

// Pods returns the scene's pods.
func (s *Scene) Pods() []corev1.Pod { return list(s, &corev1.PodList{}).Items }

// Leases returns the scene's Leases.
func (s *Scene) Leases() []coordinationv1.Lease { return list(s, &coordinationv1.LeaseList{}).Items }

// Claims returns the scene's claims.
func (s *Scene) Claims() []corev1.PersistentVolumeClaim {
	return list(s, &corev1.PersistentVolumeClaimList{}).Items
}

// Events returns the scene's Events.
func (s *Scene) Events() []corev1.Event { return list(s, &corev1.EventList{}).Items }

// AwaitIdle waits until no Job, pod or Lease is left.
func (s *Scene) AwaitIdle() {
	s.T.Helper()
	s.Until("nothing runs", func() bool { return len(s.Jobs())+len(s.Pods())+len(s.Leases()) == 0 })
}

// dump logs what a failed test leaves behind.
func (s *Scene) dump(ctx context.Context) {
	for _, kind := range []string{"Bridge", "ChannelBinding", "Conversation", "Turn"} {
		var objects unstructured.UnstructuredList
		objects.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(kind + "List"))
		_ = s.Client.List(ctx, &objects, client.InNamespace(s.Namespace))
		for _, object := range objects.Items {
			status, _ := json.Marshal(object.Object["status"])
			s.T.Logf("%s %s/%s: %.1500s", kind, s.Namespace, object.GetName(), status)
		}
	}
	calls := s.Platform.Calls()
	for _, call := range calls[max(0, len(calls)-30):] {
		s.T.Logf("%s %s %s %.200q %s", call.At.Format("15:04:05.000"), call.Method, call.Message, call.Text, call.Refusal)
	}
}
