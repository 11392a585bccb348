package conversation

import (
	"context"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/parley-operator/parley/controllers/kube"
	"github.com/parley-operator/parley/controllers/pod"
)

const (
	leaseDuration = 300 * time.Second
	leaseRenewal  = 60 * time.Second
)

// leaseHolder returns the pod that holds the session lock. It is empty if there is no Lease.
func (p *pass) leaseHolder() string {
	if p.lease == nil {
		return ""
	}
	return ptr.Deref(p.lease.Spec.HolderIdentity, "")
}

// holdLease takes the Lease for a connected pod and renews it. It releases it only once every pod on
// the workspace has stopped.
func (p *pass) holdLease(ctx context.Context) error {
	now := metav1.NowMicro()
	switch {
	case p.lease != nil && p.job == nil && pod.AllStopped(p.pods):
		if err := kube.DeleteUnchanged(ctx, p.Client, p.lease); err != nil {
			return err
		}
		p.lease = nil
	case p.link == nil:
	case p.lease == nil:
		lease := &coordinationv1.Lease{
			ObjectMeta: metav1.ObjectMeta{Namespace: p.conversation.Namespace, Name: p.conversation.Name},
			Spec: coordinationv1.LeaseSpec{
				HolderIdentity: &p.pod.Name, LeaseDurationSeconds: new(int32(leaseDuration.Seconds())), AcquireTime: &now, RenewTime: &now,
			},
		}
		p.own(lease)
		if err := p.Client.Create(ctx, lease); err != nil {
			return err
		}
		p.lease = lease
		p.passed(now.Add(leaseRenewal))
	case p.leaseHolder() == "", p.leaseHolder() == p.pod.Name && p.passed(ptr.Deref(p.lease.Spec.RenewTime, metav1.MicroTime{}).Add(leaseRenewal)):
		before := p.lease.DeepCopy()
		p.lease.Spec.HolderIdentity, p.lease.Spec.RenewTime = &p.pod.Name, &now
		p.passed(now.Add(leaseRenewal))
		return p.Client.Patch(ctx, p.lease, kube.Guarded(before))
	}
	return nil
}
