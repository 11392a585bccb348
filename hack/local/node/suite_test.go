package node

import (
	"context"
	"errors"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/parley-operator/parley/hack/local/controlplane"
	"github.com/parley-operator/parley/hack/local/process"
)

const (
	patience = time.Minute
	tick     = 10 * time.Millisecond
	// idle keeps a shell alive, and lets it run its traps promptly.
	idle = "while :; do sleep 0.05; done"
)

var (
	testImage  = Image{Name: "shell:1", BinDir: "/bin"}
	supervisor *process.Supervisor
	plane      *controlplane.ControlPlane
	testNode   *Node
	api        client.Client
)

func TestMain(m *testing.M) {
	if err := runSuite(m); err != nil {
		log.Fatal(err)
	}
}

func runSuite(m *testing.M) error {
	root, err := os.MkdirTemp("", "node")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)
	if supervisor, err = process.NewSupervisor(filepath.Join(root, "a cluster")); err != nil {
		return err
	}
	defer supervisor.Close()
	if plane, err = controlplane.Start(context.Background(), supervisor, os.Getenv("KUBEBUILDER_ASSETS")); err != nil {
		return err
	}
	if testNode, err = Start(context.Background(), plane.RESTConfig(), supervisor, testImage); err != nil {
		return err
	}
	api = testNode.api
	m.Run()
	return errors.Join(testNode.Stop(), plane.Stop())
}

// space is one test's namespace.
type space struct {
	t    *testing.T
	name string
}

func newSpace(t *testing.T) space {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-"}}
	require.NoError(t, api.Create(t.Context(), namespace))
	s := space{t, namespace.Name}
	await(s, &corev1.ServiceAccount{ObjectMeta: s.meta("default")}, func(*corev1.ServiceAccount) bool { return true })
	return s
}

func (s space) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: s.name, Name: name}
}

func (s space) create(objects ...client.Object) {
	s.t.Helper()
	for _, object := range objects {
		require.NoError(s.t, api.Create(s.t.Context(), object))
	}
}

// job returns a Job whose containers, "a" and "b", run these scripts.
func (s space) job(name string, scripts ...string) *batchv1.Job {
	job := &batchv1.Job{ObjectMeta: s.meta(name), Spec: batchv1.JobSpec{BackoffLimit: new(int32(0))}}
	spec := &job.Spec.Template.Spec
	spec.RestartPolicy = corev1.RestartPolicyNever
	for i, script := range scripts {
		spec.Containers = append(spec.Containers, corev1.Container{
			Name: string(rune('a' + i)), Image: testImage.Name, Command: []string{"sh", "-c"}, Args: []string{script},
			TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
		})
	}
	return job
}

// mount gives every container a volume at /mnt/NAME, and that path in the variable NAME.
func mount(job *batchv1.Job, name string, source corev1.VolumeSource) {
	spec := &job.Spec.Template.Spec
	spec.Volumes = append(spec.Volumes, corev1.Volume{Name: name, VolumeSource: source})
	for i := range spec.Containers {
		container := &spec.Containers[i]
		container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: name, MountPath: "/mnt/" + name})
		container.Env = append(container.Env, corev1.EnvVar{Name: name, Value: "/mnt/" + name})
	}
}

func (s space) claim(name string) *corev1.PersistentVolumeClaim {
	return &corev1.PersistentVolumeClaim{ObjectMeta: s.meta(name), Spec: corev1.PersistentVolumeClaimSpec{
		AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}},
	}}
}

var workClaim = corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "work"}}

// await reads object until it meets the condition.
func await[T client.Object](s space, object T, condition func(T) bool) T {
	s.t.Helper()
	require.EventuallyWithT(s.t, func(t *assert.CollectT) {
		require.NoError(t, api.Get(s.t.Context(), client.ObjectKeyFromObject(object), object))
		assert.True(t, condition(object), "%v", object)
	}, patience, tick)
	return object
}

func (s space) awaitGone(objects ...client.Object) {
	s.t.Helper()
	for _, object := range objects {
		require.Eventually(s.t, func() bool {
			return apierrors.IsNotFound(api.Get(s.t.Context(), client.ObjectKeyFromObject(object), object))
		}, patience, tick, "%T %s stays", object, object.GetName())
	}
}

func (s space) awaitPod(job *batchv1.Job, phase corev1.PodPhase) *corev1.Pod {
	s.t.Helper()
	return await(s, podFor(job), func(pod *corev1.Pod) bool { return pod.Status.Phase == phase })
}

func (s space) awaitWarning(reason, text string) {
	s.t.Helper()
	require.EventuallyWithT(s.t, func(t *assert.CollectT) {
		var events corev1.EventList
		require.NoError(t, api.List(s.t.Context(), &events, client.InNamespace(s.name), client.MatchingFields{"reason": reason, "type": "Warning"}))
		var messages []string
		for _, event := range events.Items {
			messages = append(messages, event.Message)
		}
		assert.Contains(t, strings.Join(messages, "\n"), text)
	}, patience, tick)
}

// awaitLog returns the output of a pod's first container, once it holds text.
func (s space) awaitLog(pod *corev1.Pod, text string) string {
	s.t.Helper()
	path := testNode.ContainerLog(s.name, pod.Name, "a")
	require.EventuallyWithT(s.t, func(t *assert.CollectT) { assert.Contains(t, process.LogTail(path), text) }, patience, tick)
	return process.LogTail(path)
}
