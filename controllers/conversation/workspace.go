package conversation

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/parley-operator/parley/api/v1alpha1"
	"github.com/parley-operator/parley/controllers/kube"
	"github.com/parley-operator/parley/controllers/pod"
)

// ensureClaim gets the Conversation a workspace: a warm one if there is one, else a new one.
func (p *pass) ensureClaim(ctx context.Context) error {
	wanted := pod.Claim(p.bridge)
	if p.claim != nil && p.claim.DeletionTimestamp == nil && neverBound(p.claim) && pod.Outdated(p.claim, wanted) {
		// It holds nothing, and a wrong size or class would keep it pending for ever.
		if err := kube.DeleteUnchanged(ctx, p.Client, p.claim); err != nil {
			return err
		}
		p.claim.DeletionTimestamp = &p.claim.CreationTimestamp
		return p.endJob(ctx)
	}
	if p.claim != nil || p.job != nil || !pod.AllStopped(p.pods) {
		return nil
	}
	if err := p.adoptClaim(ctx, wanted); err != nil {
		return err
	}
	if p.claim == nil {
		wanted.Name, wanted.Labels = p.conversation.Name, p.labels(wanted)
		if err := p.Client.Create(ctx, wanted); err != nil {
			return err
		}
		p.claim = wanted
	}
	if err := p.observeWorkspace(ctx); err != nil {
		return err
	}
	// An adopted Job may be outdated or dead.
	return p.retireJob(ctx)
}

func neverBound(claim *corev1.PersistentVolumeClaim) bool {
	return kube.Managed(claim) && claim.Status.Phase != corev1.ClaimBound && claim.Spec.VolumeName == "" && claim.Spec.Selector == nil &&
		claim.Spec.DataSource == nil && claim.Spec.DataSourceRef == nil
}

// adoptClaim takes a claim from the pool, one with a connected pod if it can. The guarded patch is the
// commit point: from then on the claim has no owner, and is this Conversation's for good.
func (p *pass) adoptClaim(ctx context.Context, wanted *corev1.PersistentVolumeClaim) error {
	pool, err := p.lookup.WarmClaims(ctx, p.bridge.Name)
	if err != nil {
		return err
	}
	pool = slices.DeleteFunc(pool, func(c corev1.PersistentVolumeClaim) bool {
		return c.DeletionTimestamp != nil || pod.Outdated(&c, wanted)
	})
	if ready := slices.IndexFunc(pool, func(c corev1.PersistentVolumeClaim) bool { return p.connected(ctx, c.Name) }); ready > 0 {
		pool[0], pool[ready] = pool[ready], pool[0]
	}
	for i := range pool {
		claim := pool[i].DeepCopy()
		claim.Labels, claim.OwnerReferences = p.labels(claim), nil
		err := p.Client.Patch(ctx, claim, kube.Guarded(&pool[i]))
		if apierrors.IsConflict(err) {
			// The rival may be an earlier attempt of ours, whose response was lost.
			claim, err = kube.Find[corev1.PersistentVolumeClaim](ctx, p.Live, claim.Namespace, claim.Name)
		}
		if err != nil {
			if apierrors.IsNotFound(err) {
				continue
			}
			return err
		}
		if claim != nil && claim.Labels[v1alpha1.LabelConversation] == p.conversation.Name {
			p.claim = claim
			return nil
		}
	}
	return nil
}

func (p *pass) connected(ctx context.Context, claim string) bool {
	pods, _ := p.lookup.Pods(ctx, claim) // It only sets a preference.
	return slices.ContainsFunc(pods, func(candidate corev1.Pod) bool {
		return p.Pods.Link(client.ObjectKeyFromObject(&candidate)) != nil
	})
}
