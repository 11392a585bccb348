package node

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/parley-operator/parley/hack/local/process"
)

var errVolumeType = errors.New("the local node has only emptyDir, claim, Secret and token volumes")

// files is the content of a volume, by relative path.
type files map[string][]byte

type token struct {
	value   string
	renewAt time.Time
}

// volumeDir is the directory that stands for a volume.
func (s *sandbox) volumeDir(pod *corev1.Pod, volume *corev1.Volume) string {
	if claim := volume.PersistentVolumeClaim; claim != nil {
		return s.node.ClaimDir(pod.Namespace, claim.ClaimName)
	}
	return filepath.Join(s.dir, volume.Name)
}

// mount creates or refreshes every volume. One that fails keeps its content, and holds up no other.
func (s *sandbox) mount(ctx context.Context, pod *corev1.Pod) error {
	failures := []error{os.MkdirAll(s.dir, 0o700)}
	for _, volume := range pod.Spec.Volumes {
		if err := s.fill(ctx, pod, &volume); err != nil {
			failures = append(failures, fmt.Errorf("MountVolume.SetUp failed for volume %q : %w", volume.Name, err))
		}
	}
	return errors.Join(failures...)
}

func (s *sandbox) fill(ctx context.Context, pod *corev1.Pod, volume *corev1.Volume) error {
	content, err := s.content(ctx, pod, volume)
	if err != nil {
		return err
	}
	dir := s.volumeDir(pod, volume)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	for path, data := range content {
		if err := process.WriteFile(filepath.Join(dir, path), data); err != nil {
			return err
		}
	}
	return nil
}

func (s *sandbox) content(ctx context.Context, pod *corev1.Pod, volume *corev1.Volume) (files, error) {
	switch {
	// The API server adds the last of these to pods that do not refuse it; a process could not find it.
	case volume.EmptyDir != nil, volume.PersistentVolumeClaim != nil, strings.HasPrefix(volume.Name, "kube-api-access-"):
		return nil, nil
	case volume.Secret != nil:
		return s.secretFiles(ctx, pod, volume.Secret.SecretName, volume.Secret.Items, volume.Secret.Optional)
	case volume.Projected == nil:
		return nil, errVolumeType
	}
	content := files{}
	for _, source := range volume.Projected.Sources {
		var part files
		err := errVolumeType
		if secret := source.Secret; secret != nil {
			part, err = s.secretFiles(ctx, pod, secret.Name, secret.Items, secret.Optional)
		} else if source.ServiceAccountToken != nil {
			part, err = s.tokenFile(ctx, pod, volume.Name, source.ServiceAccountToken)
		}
		if err != nil {
			return nil, err
		}
		maps.Copy(content, part)
	}
	return content, nil
}

// secretFiles returns the items of a Secret, or all its keys if there are no items.
func (s *sandbox) secretFiles(ctx context.Context, pod *corev1.Pod, name string, items []corev1.KeyToPath, optional *bool) (files, error) {
	required := optional == nil || !*optional
	var secret corev1.Secret
	switch err := s.node.api.Get(ctx, client.ObjectKey{Namespace: pod.Namespace, Name: name}, &secret); {
	case apierrors.IsNotFound(err) && required:
		return nil, fmt.Errorf("secret %q not found", name)
	case client.IgnoreNotFound(err) != nil:
		return nil, err
	case len(items) == 0:
		return secret.Data, nil
	}
	content := files{}
	for _, item := range items {
		if data, ok := secret.Data[item.Key]; ok {
			content[item.Path] = data
		} else if required {
			return nil, fmt.Errorf("references non-existent secret key: %s", item.Key)
		}
	}
	return content, nil
}

// tokenFile returns a token bound to the pod, and renews it after four fifths of its life.
func (s *sandbox) tokenFile(ctx context.Context, pod *corev1.Pod, volume string, source *corev1.ServiceAccountTokenProjection) (files, error) {
	key := filepath.Join(volume, source.Path)
	if time.Now().After(s.tokens[key].renewAt) {
		request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{
			ExpirationSeconds: source.ExpirationSeconds,
			BoundObjectRef:    &authenticationv1.BoundObjectReference{APIVersion: "v1", Kind: "Pod", Name: pod.Name, UID: pod.UID},
		}}
		if source.Audience != "" {
			request.Spec.Audiences = []string{source.Audience}
		}
		account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Spec.ServiceAccountName}}
		if err := s.node.api.SubResource("token").Create(ctx, account, request); err != nil {
			return nil, fmt.Errorf("failed to fetch token: %w", err)
		}
		// Without its monotonic reading, the time also passes while the machine sleeps.
		renewAt := time.Now().Round(0).Add(time.Until(request.Status.ExpirationTimestamp.Time) * 4 / 5)
		s.tokens[key] = token{value: request.Status.Token, renewAt: renewAt}
	}
	return files{source.Path: []byte(s.tokens[key].value)}, nil
}
