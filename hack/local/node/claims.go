package node

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// claimProtection is the finalizer that the API server puts on every claim.
const claimProtection = "kubernetes.io/pvc-protection"

func (n *Node) watchClaims(mgr manager.Manager) error {
	claimsOfPod := func(_ context.Context, pod client.Object) (requests []reconcile.Request) {
		for _, name := range claimNames(pod.(*corev1.Pod)) {
			requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKey{Namespace: pod.GetNamespace(), Name: name}})
		}
		return requests
	}
	return builder.ControllerManagedBy(mgr).
		For(&corev1.PersistentVolumeClaim{}).
		Watches(&corev1.Pod{}, handler.EnqueueRequestsFromMapFunc(claimsOfPod)).
		Complete(reconcile.AsReconciler(n.api, claims{n}))
}

// claims binds claims to directories, and removes a deleted claim's once no pod uses it.
type claims struct{ *Node }

func (c claims) Reconcile(ctx context.Context, claim *corev1.PersistentVolumeClaim) (reconcile.Result, error) {
	switch {
	case claim.DeletionTimestamp != nil:
		return reconcile.Result{}, c.release(ctx, claim)
	case claim.Status.Phase == corev1.ClaimBound:
		return reconcile.Result{}, nil
	case !provisionable(claim):
		if class := *claim.Spec.StorageClassName; class != "" {
			c.events.Eventf(claim, corev1.EventTypeWarning, "ProvisioningFailed", "storageclass.storage.k8s.io %q not found", class)
		}
		return reconcile.Result{}, nil
	}
	if err := os.MkdirAll(c.ClaimDir(claim.Namespace, claim.Name), 0o700); err != nil {
		return reconcile.Result{}, err
	}
	claim.Status.Phase = corev1.ClaimBound
	claim.Status.AccessModes = claim.Spec.AccessModes
	claim.Status.Capacity = claim.Spec.Resources.Requests
	return reconcile.Result{}, c.api.Status().Update(ctx, claim)
}

func (c claims) release(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	if !controllerutil.RemoveFinalizer(claim, claimProtection) {
		return nil
	}
	var pods corev1.PodList
	if err := c.api.List(ctx, &pods, client.InNamespace(claim.Namespace)); err != nil {
		return err
	}
	for _, pod := range pods.Items {
		if pod.Spec.NodeName != "" && slices.Contains(claimNames(&pod), claim.Name) {
			return nil
		}
	}
	if err := removeTree(c.ClaimDir(claim.Namespace, claim.Name)); err != nil {
		return err
	}
	return client.IgnoreNotFound(c.api.Update(ctx, claim))
}

// provisionable reports whether a claim asks for the default class, the only one here.
func provisionable(claim *corev1.PersistentVolumeClaim) bool {
	return claim.Spec.StorageClassName == nil
}

// claimsReady returns, in the scheduler's words, why a pod's claims keep it off the node.
func (n *Node) claimsReady(ctx context.Context, pod *corev1.Pod) error {
	for _, name := range claimNames(pod) {
		var claim corev1.PersistentVolumeClaim
		if err := n.api.Get(ctx, client.ObjectKey{Namespace: pod.Namespace, Name: name}, &claim); err != nil {
			return err
		}
		if claim.DeletionTimestamp != nil {
			return fmt.Errorf("persistentvolumeclaim %q is being deleted", name)
		}
		if !provisionable(&claim) {
			return errors.New("pod has unbound immediate PersistentVolumeClaims")
		}
	}
	return nil
}

func claimNames(pod *corev1.Pod) (names []string) {
	for _, volume := range pod.Spec.Volumes {
		if claim := volume.PersistentVolumeClaim; claim != nil {
			names = append(names, claim.ClaimName)
		}
	}
	return names
}

// removeTree removes a volume, even with read-only directories in it such as Go's module cache.
func removeTree(dir string) error {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // RemoveAll reports what stays in the way.
		}
		return nil
	})
	return os.RemoveAll(dir)
}
