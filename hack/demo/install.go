package demo

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/yaml"

	"github.com/parley-operator/parley/api/v1alpha1"
	"github.com/parley-operator/parley/config"
)

const connectTimeout = time.Minute

// setup is what the demo fills into the sample Bridge.
type setup struct {
	platform, engine, model, apiURL string
	credentials                     map[string]string
	users                           []string
	providers                       []provider
}

type provider struct {
	kind         v1alpha1.ProviderType
	baseURL, key string
}

// manifests returns the sample Bridge and its Secrets.
func (s setup) manifests() ([]byte, error) {
	sample, err := config.Manifests.ReadFile("samples/v1alpha1_bridge.yaml")
	if err != nil {
		return nil, err
	}
	var bridge v1alpha1.Bridge
	if err := yaml.UnmarshalStrict(sample, &bridge); err != nil {
		return nil, err
	}
	platform := &bridge.Spec.Platforms[0]
	platform.Name, platform.Type, platform.APIURL = v1alpha1.Name(s.platform), v1alpha1.PlatformType(s.platform), v1alpha1.URL(s.apiURL)
	platform.AllowedUsers, bridge.Spec.Providers = nil, nil
	for _, user := range s.users {
		platform.AllowedUsers = append(platform.AllowedUsers, v1alpha1.ID(user))
	}
	bridge.Spec.Agent.Engine, bridge.Spec.Agent.Model = v1alpha1.Name(s.engine), v1alpha1.Model(s.model)

	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	err = encoder.Encode(secret(platform.SecretRef.Name, s.credentials))
	for _, p := range s.providers {
		name := string(p.kind)
		bridge.Spec.Providers = append(bridge.Spec.Providers, v1alpha1.Provider{
			Name: v1alpha1.Name(name), Type: p.kind, SecretRef: v1alpha1.SecretReference{Name: name}, BaseURL: v1alpha1.URL(p.baseURL),
		})
		err = errors.Join(err, encoder.Encode(secret(name, map[string]string{v1alpha1.ProviderKey: p.key})))
	}
	err = errors.Join(err, encoder.Encode(bridge))
	return out.Bytes(), err
}

func secret(name string, values map[string]string) corev1.Secret {
	return corev1.Secret{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}, ObjectMeta: metav1.ObjectMeta{Name: name}, StringData: values}
}

// kubectl runs the real kubectl, so that the demo shows what a user would see.
type kubectl struct {
	kubeconfig string
	out        io.Writer
}

func (k kubectl) run(ctx context.Context, input []byte, args ...string) ([]byte, error) {
	cache := filepath.Join(filepath.Dir(k.kubeconfig), "kubectl-cache")
	cmd := exec.CommandContext(ctx, "kubectl", append([]string{"--kubeconfig", k.kubeconfig, "--cache-dir", cache}, args...)...)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &stderr
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("kubectl %s: %w: %s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return output, nil
}

func (k kubectl) show(ctx context.Context, args ...string) error {
	output, err := k.run(ctx, nil, args...)
	fmt.Fprintf(k.out, "\n$ kubectl %s\n%s", strings.Join(args, " "), output)
	return err
}

// install applies the Bridge, and returns once it is ready or cannot be.
func (k kubectl) install(ctx context.Context, s setup) error {
	manifests, err := s.manifests()
	if err != nil {
		return err
	}
	if _, err := k.run(ctx, manifests, "apply", "--server-side", "--filename", "-"); err != nil {
		return err
	}
	var status v1alpha1.BridgeStatus
	err = wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, connectTimeout, true, func(ctx context.Context) (bool, error) {
		output, err := k.run(ctx, nil, "get", "bridges", "--output", "jsonpath={.items[0].status}")
		if err != nil {
			return false, err
		}
		status = v1alpha1.BridgeStatus{}
		err = json.Unmarshal(output, &status)
		return len(status.Conditions) > 0 && meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReconciling) == nil, err
	})
	if ready := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReady); ready != nil && ready.Status != metav1.ConditionTrue {
		return fmt.Errorf("the Bridge is not ready: %s: %s", ready.Reason, ready.Message)
	}
	if err != nil {
		return err
	}
	return k.show(ctx, "get", "bridges")
}
