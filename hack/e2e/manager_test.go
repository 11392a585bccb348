//go:build e2e

package e2e

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/parley-operator/parley/hack/model"
	"github.com/parley-operator/parley/hack/scene"
)

const managerNamespace = "parley-system"

func TestAnswerArrivesOnceWhenTheLeaderIsKilled(t *testing.T) {
	checkAnswerOutlives(t, func(s *scene.Scene, manager *corev1.Pod) {
		container := manager.Status.ContainerStatuses[0].ContainerID
		kill(s, manager)

		var end *corev1.ContainerStateTerminated
		s.Until("the leader's container has ended", func() bool {
			require.NoError(t, s.Client.Get(t.Context(), client.ObjectKeyFromObject(manager), manager))
			end = manager.Status.ContainerStatuses[0].LastTerminationState.Terminated
			return end != nil && end.ContainerID == container
		})
		assert.EqualValues(t, 128+9, end.ExitCode)
	})
}

func TestAnswerArrivesOnceWhenTheLeadersPodIsReplaced(t *testing.T) {
	checkAnswerOutlives(t, func(s *scene.Scene, manager *corev1.Pod) {
		s.Delete(manager)
		s.Until("another replica leads", func() bool { return leader(s).Name != manager.Name })
	})
}

// checkAnswerOutlives does something to the leading manager while an answer is half written.
func checkAnswerOutlives(t *testing.T, fault func(s *scene.Scene, manager *corev1.Pod)) {
	t.Helper()
	rest := make(chan struct{})
	s := start(t, scene.Options{Script: func(model.Request) []model.Step {
		return []model.Step{model.Say{Text: "First half. "}, model.Hold{Until: rest}, model.Say{Text: "Second half."}}
	}})
	s.Direct.Say("hello")
	s.Direct.AwaitPreview("First")

	fault(s, leader(s))
	close(rest)

	s.Direct.Await("First half. Second half.")
	s.Settle(1)
	assert.Len(t, s.Direct.Said("half"), 1)
	assert.Len(t, s.Model.Requests(), 1)
}

// leader waits for a running pod that holds the managers' Lease.
func leader(s *scene.Scene) *corev1.Pod {
	s.T.Helper()
	var manager corev1.Pod
	s.Until("a manager leads", func() bool {
		var lease coordinationv1.Lease
		manager = corev1.Pod{}
		require.NoError(s.T, s.Client.Get(s.T.Context(), client.ObjectKey{Namespace: managerNamespace, Name: "parley"}, &lease))
		holder := lease.Spec.HolderIdentity
		return holder != nil && s.Client.Get(s.T.Context(), client.ObjectKey{Namespace: managerNamespace, Name: *holder}, &manager) == nil &&
			manager.DeletionTimestamp == nil && manager.Status.Phase == corev1.PodRunning && manager.Status.ContainerStatuses[0].State.Running != nil
	})
	return &manager
}

// kill sends SIGKILL to a manager's process. A container's first process is immune to that from within,
// so it comes from a pod that sees the node's processes and runs as the manager's user.
func kill(s *scene.Scene, manager *corev1.Pod) {
	t := s.T
	t.Helper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		GenerateName: "e2e-kill-", Labels: map[string]string{"pod-security.kubernetes.io/enforce": "privileged"},
	}}
	require.NoError(t, s.Client.Create(t.Context(), namespace))
	t.Cleanup(func() { assert.NoError(t, s.Client.Delete(context.Background(), namespace)) })
	s.Until("the namespace can have pods", func() bool {
		return s.Client.Get(t.Context(), client.ObjectKey{Namespace: namespace.Name, Name: "default"}, &corev1.ServiceAccount{}) == nil
	})

	_, container, _ := strings.Cut(manager.Status.ContainerStatuses[0].ContainerID, "://")
	require.NotEmpty(t, container)
	require.NoError(t, s.Client.Create(t.Context(), &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace.Name, Name: "kill"},
		Spec: corev1.PodSpec{
			NodeName:        manager.Spec.NodeName,
			HostPID:         true,
			RestartPolicy:   corev1.RestartPolicyNever,
			SecurityContext: manager.Spec.SecurityContext,
			Containers: []corev1.Container{{
				Name:    "kill",
				Image:   cluster.AgentImage,
				Command: []string{"sh", "-c", `kill -9 $(grep -lsF "$0" /proc/[0-9]*/cgroup | cut -d/ -f3)`, container},
			}},
		},
	}))
}
