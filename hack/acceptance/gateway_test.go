package acceptance

import (
	"crypto/x509"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/parley-operator/parley/api/v1alpha1"
	"github.com/parley-operator/parley/bridge/wire"
	"github.com/parley-operator/parley/hack/scene"
)

func TestGatewayTakesOnlyATokenBoundToAnAgentsPod(t *testing.T) {
	// This pod never starts, and only lends its identity and its broker's settings.
	s := start(t, scene.Options{Spec: func(b *v1alpha1.BridgeSpec) { b.Agent.Warm, b.Agent.Pod.Image = nil, "missing:1" }})
	s.Until("there is a pod", func() bool { return len(s.Pods()) == 1 })
	pod, env := s.Pods()[0], map[string]string{}
	for _, variable := range pod.Spec.Containers[1].Env {
		env[variable.Name] = variable.Value
	}
	roots := x509.NewCertPool()
	require.True(t, roots.AppendCertsFromPEM([]byte(env[wire.EnvGatewayCA])))
	conn, err := grpc.NewClient(env[wire.EnvGatewayAddress], grpc.WithTransportCredentials(credentials.NewClientTLSFromCert(roots, wire.ServerName)))
	require.NoError(t, err)
	defer conn.Close()

	token := func(spec authenticationv1.TokenRequestSpec) string {
		request := &authenticationv1.TokenRequest{Spec: spec}
		account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: "default"}}
		require.NoError(t, s.Client.SubResource("token").Create(t.Context(), account, request))
		return request.Status.Token
	}
	download := func(token string) codes.Code {
		ctx := metadata.AppendToOutgoingContext(t.Context(), "authorization", "Bearer "+token)
		stream, err := wire.NewGatewayClient(conn).Download(ctx, &wire.FileRequest{Run: "another pod's run"})
		require.NoError(t, err)
		_, err = stream.Recv()
		return status.Code(err)
	}
	bound, audience := &authenticationv1.BoundObjectReference{APIVersion: "v1", Kind: "Pod", Name: pod.Name}, []string{wire.Audience}

	assert.Equal(t, codes.Unauthenticated, download("made-up"))
	assert.Equal(t, codes.Unauthenticated, download(token(authenticationv1.TokenRequestSpec{Audiences: audience})))
	assert.Equal(t, codes.Unauthenticated, download(token(authenticationv1.TokenRequestSpec{BoundObjectRef: bound})))
	own := token(authenticationv1.TokenRequestSpec{Audiences: audience, BoundObjectRef: bound})
	s.Until("the pod is known, and still gets no file", func() bool { return download(own) == codes.Unavailable })
}
