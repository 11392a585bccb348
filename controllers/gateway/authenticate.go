package gateway

import (
	"context"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/parley-operator/parley/api/v1alpha1"
	"github.com/parley-operator/parley/bridge/wire"
	"github.com/parley-operator/parley/controllers/kube"
)

// +kubebuilder:rbac:groups=authentication.k8s.io,resources=tokenreviews,verbs=create

// identity is a pod that has proved who it is.
type identity struct {
	name      types.NamespacedName
	workspace types.NamespacedName
}

// authenticate finds the pod that a stream's token is bound to. None of its errors is final for the
// pod: an API server that has just restarted may reject a good token, and that must not end a turn.
func authenticate(ctx context.Context, c client.Client) (identity, error) {
	token, ok := strings.CutPrefix(only(metadata.ValueFromIncomingContext(ctx, "authorization")), "Bearer ")
	if !ok || token == "" {
		return identity{}, status.Error(codes.Unauthenticated, "no token")
	}
	review := &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: token, Audiences: []string{wire.Audience}}}
	if err := c.Create(ctx, review, client.DisableReadYourWritesConsistency); err != nil {
		return identity{}, status.Error(codes.Unavailable, "the token cannot be reviewed now")
	}
	user := review.Status.User
	account, isAccount := strings.CutPrefix(user.Username, "system:serviceaccount:")
	if !review.Status.Authenticated || !isAccount || !slices.Contains(review.Status.Audiences, wire.Audience) {
		return identity{}, status.Error(codes.Unauthenticated, "the token is not for this gateway")
	}
	namespace, _, _ := strings.Cut(account, ":")
	pod, err := kube.Find[corev1.Pod](ctx, c, namespace, only(user.Extra["authentication.kubernetes.io/pod-name"]))
	if err != nil || pod == nil || string(pod.UID) != only(user.Extra["authentication.kubernetes.io/pod-uid"]) {
		return identity{}, status.Error(codes.Unauthenticated, "the token is not bound to an agent's pod")
	}
	return identity{
		name:      client.ObjectKeyFromObject(pod),
		workspace: types.NamespacedName{Namespace: namespace, Name: pod.Labels[v1alpha1.LabelWorkspace]},
	}, nil
}

func only(values []string) string {
	if len(values) != 1 {
		return ""
	}
	return values[0]
}
