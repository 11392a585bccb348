package node

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

const (
	// forcedGrace is the least time that a kubelet leaves between SIGTERM and SIGKILL.
	forcedGrace = 2 * time.Second
	// resync is how often a pod's volumes are looked at without cause, which renews its tokens.
	resync = time.Minute
)

// kubelet schedules pods and runs their containers, once each.
type kubelet struct {
	*Node
	image Image
	queue workqueue.TypedRateLimitingInterface[reconcile.Request]

	mu        sync.Mutex
	sandboxes map[client.ObjectKey]*sandbox
}

func newKubelet(n *Node, image Image) *kubelet {
	return &kubelet{Node: n, image: image, sandboxes: map[client.ObjectKey]*sandbox{}}
}

func (k *kubelet) watch(mgr manager.Manager) error {
	podsThat := func(uses func(pod *corev1.Pod, name string) bool) handler.EventHandler {
		return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, changed client.Object) (requests []reconcile.Request) {
			var pods corev1.PodList
			if err := mgr.GetCache().List(ctx, &pods, client.InNamespace(changed.GetNamespace()), client.UnsafeDisableDeepCopy); err != nil {
				log.FromContext(ctx).Error(err, "list pods")
			}
			for _, pod := range pods.Items {
				if uses(&pod, changed.GetName()) {
					requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&pod)})
				}
			}
			return requests
		})
	}
	return builder.ControllerManagedBy(mgr).
		For(&corev1.Pod{}).
		Watches(&corev1.PersistentVolumeClaim{}, podsThat(func(pod *corev1.Pod, claim string) bool {
			return slices.Contains(claimNames(pod), claim)
		})).
		WatchesMetadata(&corev1.Secret{}, podsThat(func(pod *corev1.Pod, _ string) bool { return !ended(pod) })).
		WatchesRawSource(source.Func(func(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
			k.queue = queue
			return nil
		})).
		Complete(k)
}

func (k *kubelet) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	pod := &corev1.Pod{}
	err := k.api.Get(ctx, request.NamespacedName, pod)
	if client.IgnoreNotFound(err) != nil {
		return reconcile.Result{}, err
	}
	if box := k.sandbox(request.NamespacedName); box != nil && box.uid != pod.UID {
		// The pod was deleted by force. Its containers' end brings us back here.
		if box.terminate(forcedGrace); len(box.running()) > 0 {
			return reconcile.Result{}, nil
		}
		if err := k.discard(request.NamespacedName, box); err != nil {
			return reconcile.Result{}, err
		}
	}
	switch {
	case apierrors.IsNotFound(err):
		return reconcile.Result{}, nil
	case pod.Spec.NodeName == "":
		err = k.schedule(ctx, pod)
	default:
		err = k.run(ctx, pod)
	}
	// A conflict means a newer version, whose event is on its way.
	if err != nil && !apierrors.IsConflict(err) {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	return reconcile.Result{RequeueAfter: resync}, nil
}

func (k *kubelet) schedule(ctx context.Context, pod *corev1.Pod) error {
	obstacle := k.claimsReady(ctx, pod)
	if obstacle == nil {
		return k.api.SubResource("binding").Create(ctx, pod, &corev1.Binding{
			ObjectMeta: metav1.ObjectMeta{Name: pod.Name, UID: pod.UID},
			Target:     corev1.ObjectReference{Kind: "Node", Name: nodeName},
		})
	}
	message := "0/1 nodes are available: " + obstacle.Error() + "."
	if !setCondition(&pod.Status, corev1.PodCondition{
		Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable, Message: message,
	}) {
		return nil
	}
	k.events.Event(pod, corev1.EventTypeWarning, "FailedScheduling", message)
	return k.api.Status().Update(ctx, pod)
}

// run takes a scheduled pod one step towards its spec, or towards its deletion.
func (k *kubelet) run(ctx context.Context, pod *corev1.Pod) error {
	key := client.ObjectKeyFromObject(pod)
	box := k.sandbox(key)
	if !ended(pod) {
		if box == nil {
			box = k.admit(pod)
		}
		if pod.DeletionTimestamp != nil {
			box.terminate(max(forcedGrace, time.Duration(*pod.DeletionGracePeriodSeconds)*time.Second))
		} else {
			box.start(ctx, pod)
		}
		if status := box.status(pod); !equality.Semantic.DeepEqual(status, pod.Status) {
			pod.Status = status
			if err := k.api.Status().Update(ctx, pod); err != nil {
				return err
			}
		}
	}
	if !ended(pod) {
		return nil
	}
	if box != nil {
		if err := k.discard(key, box); err != nil {
			return err
		}
	}
	if pod.DeletionTimestamp == nil {
		return nil
	}
	return k.api.Delete(ctx, pod, client.GracePeriodSeconds(0), client.Preconditions{UID: &pod.UID})
}

func (k *kubelet) sandbox(key client.ObjectKey) *sandbox {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.sandboxes[key]
}

func (k *kubelet) admit(pod *corev1.Pod) *sandbox {
	key := client.ObjectKeyFromObject(pod)
	box := newSandbox(k.Node, k.image, pod, func() { k.queue.Add(reconcile.Request{NamespacedName: key}) })
	k.mu.Lock()
	defer k.mu.Unlock()
	k.sandboxes[key] = box
	return box
}

// discard removes a sandbox in which nothing runs.
func (k *kubelet) discard(key client.ObjectKey, box *sandbox) error {
	if err := removeTree(box.dir); err != nil {
		return err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	delete(k.sandboxes, key)
	return nil
}

// stopAll ends every container and waits for that.
func (k *kubelet) stopAll() {
	k.mu.Lock()
	boxes := slices.Collect(maps.Values(k.sandboxes))
	k.mu.Unlock()
	for _, box := range boxes {
		box.terminate(stopGrace)
	}
	for _, box := range boxes {
		for _, running := range box.running() {
			<-running.Done()
		}
	}
}
