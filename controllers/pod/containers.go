package pod

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/parley-operator/parley/api/v1alpha1"
	"github.com/parley-operator/parley/bridge/wire"
)

// The containers' names.
const (
	AgentContainer  = "agent"
	BrokerContainer = "broker"
)

// The containers share only a group, for the socket.
const (
	agentUser   = 1000
	brokerUser  = 65532
	sharedGroup = 1000
)

// mount is one of the manager's volumes, and where it is mounted.
type mount struct{ name, path string }

var (
	workspaceMount = mount{"parley-workspace", "/workspace"}
	tmpMount       = mount{"parley-tmp", "/tmp"}
	socketMount    = mount{"parley-socket", "/run/parley"}
	tokenMount     = mount{"parley-token", "/etc/parley/token"}
	keysMount      = mount{"parley-keys", "/etc/parley/keys"}

	socketEnv = corev1.EnvVar{Name: wire.EnvSocket, Value: socketMount.path + "/broker.sock"}
)

const tokenFile = "token"

func (m mount) writable() corev1.VolumeMount {
	return corev1.VolumeMount{Name: m.name, MountPath: m.path}
}

func (m mount) readOnly() corev1.VolumeMount {
	return corev1.VolumeMount{Name: m.name, MountPath: m.path, ReadOnly: true}
}

func (c Config) agent(override *v1alpha1.PodOverride) corev1.Container {
	env := []corev1.EnvVar{socketEnv, {Name: wire.EnvVolume, Value: workspaceMount.path}}
	if !slices.ContainsFunc(override.Env, func(e corev1.EnvVar) bool { return e.Name == "TMPDIR" }) {
		env = append(env, corev1.EnvVar{Name: "TMPDIR", Value: tmpMount.path})
	}
	return corev1.Container{
		Name:    AgentContainer,
		Image:   cmp.Or(override.Image, c.Image),
		Command: []string{"parley-runner", "run"},
		Env:     slices.Concat(env, override.Env),
		VolumeMounts: slices.Concat(
			[]corev1.VolumeMount{workspaceMount.writable(), tmpMount.writable(), socketMount.readOnly()}, override.VolumeMounts),
		Resources: withDefaults(override.Resources, corev1.ResourceRequirements{
			Requests: resources("100m", "384Mi"),
			Limits:   resources("2", "2Gi"),
		}),
		SecurityContext:          restricted(agentUser),
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
	}
}

func (c Config) broker(providers []v1alpha1.Provider) corev1.Container {
	served := make([]wire.Provider, len(providers))
	for i, provider := range providers {
		served[i] = wire.Provider{Name: string(provider.Name), Type: string(provider.Type), BaseURL: string(provider.BaseURL), Auth: provider.Auth, Region: provider.Region}
	}
	encoded, _ := json.Marshal(served) // Strings always encode.
	return corev1.Container{
		Name:    BrokerContainer,
		Image:   c.Image,
		Command: []string{"parley-runner", "broker"},
		Env: []corev1.EnvVar{
			socketEnv,
			{Name: wire.EnvGatewayAddress, Value: c.GatewayAddress},
			{Name: wire.EnvGatewayCA, Value: c.GatewayCA},
			{Name: wire.EnvTokenFile, Value: tokenMount.path + "/" + tokenFile},
			{Name: wire.EnvKeysDir, Value: keysMount.path},
			{Name: wire.EnvProviders, Value: string(encoded)},
		},
		VolumeMounts:             []corev1.VolumeMount{socketMount.writable(), tokenMount.readOnly(), keysMount.readOnly()},
		Resources:                corev1.ResourceRequirements{Requests: resources("10m", "32Mi"), Limits: resources("1", "128Mi")},
		SecurityContext:          restricted(brokerUser),
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
	}
}

func volumes(providers []v1alpha1.Provider, claim string) []corev1.Volume {
	var keys []corev1.VolumeProjection
	for _, provider := range providers {
		if provider.SecretRef.Name == "" {
			continue
		}
		keys = append(keys, corev1.VolumeProjection{Secret: &corev1.SecretProjection{
			LocalObjectReference: corev1.LocalObjectReference{Name: provider.SecretRef.Name},
			// Only this key, as the same Secret may hold a bot token.
			Items: []corev1.KeyToPath{{Key: v1alpha1.ProviderKey, Path: string(provider.Name)}},
		}})
	}
	token := corev1.VolumeProjection{ServiceAccountToken: &corev1.ServiceAccountTokenProjection{Audience: wire.Audience, Path: tokenFile}}
	projected := func(sources ...corev1.VolumeProjection) corev1.VolumeSource {
		return corev1.VolumeSource{Projected: &corev1.ProjectedVolumeSource{Sources: sources, DefaultMode: new(int32(0o440))}}
	}
	return []corev1.Volume{
		{Name: workspaceMount.name, VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim}}},
		{Name: tmpMount.name, VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{SizeLimit: new(resource.MustParse("4Gi"))}}},
		{Name: socketMount.name, VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}},
		{Name: tokenMount.name, VolumeSource: projected(token)},
		{Name: keysMount.name, VolumeSource: projected(keys...)},
	}
}

func restricted(user int64) *corev1.SecurityContext {
	return &corev1.SecurityContext{
		RunAsUser:                &user,
		AllowPrivilegeEscalation: new(false),
		ReadOnlyRootFilesystem:   new(true),
		Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
	}
}

func resources(cpu, memory string) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cpu), corev1.ResourceMemory: resource.MustParse(memory)}
}

// withDefaults fills in what the override leaves out. A default gives way where it would put a request
// above its limit.
func withDefaults(override, defaults corev1.ResourceRequirements) corev1.ResourceRequirements {
	for name, request := range override.Requests {
		if limit, ok := defaults.Limits[name]; ok && request.Cmp(limit) > 0 {
			defaults.Limits[name] = request
		}
	}
	for name, limit := range override.Limits {
		if request, ok := defaults.Requests[name]; ok && request.Cmp(limit) > 0 {
			defaults.Requests[name] = limit
		}
	}
	maps.Copy(defaults.Requests, override.Requests)
	maps.Copy(defaults.Limits, override.Limits)
	return defaults
}
