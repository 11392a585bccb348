package node

import (
	"context"
	"fmt"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

func (n *Node) watchJobs(mgr manager.Manager) error {
	retries := workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](50*time.Millisecond, 2*time.Second)
	return builder.ControllerManagedBy(mgr).
		For(&batchv1.Job{}).
		Owns(&corev1.Pod{}).
		WithOptions(controller.Options{RateLimiter: retries}).
		Complete(reconcile.AsReconciler(n.api, jobs{n}))
}

// jobs gives each Job one pod, never a second, and reports its end.
type jobs struct{ *Node }

func (j jobs) Reconcile(ctx context.Context, job *batchv1.Job) (reconcile.Result, error) {
	if job.DeletionTimestamp != nil || job.Status.Succeeded+job.Status.Failed > 0 {
		return reconcile.Result{}, nil
	}
	before := job.DeepCopy()
	pod := podFor(job)
	if job.Status.StartTime == nil {
		if err := j.api.Create(ctx, pod); client.IgnoreAlreadyExists(err) != nil {
			j.events.Eventf(job, corev1.EventTypeWarning, "FailedCreate", "Error creating: %v", err)
			return reconcile.Result{}, err
		}
		job.Status.StartTime, job.Status.Active = new(metav1.Now()), 1
	} else {
		switch err := j.api.Get(ctx, client.ObjectKeyFromObject(pod), pod); {
		case apierrors.IsNotFound(err), pod.Status.Phase == corev1.PodFailed:
			job.Status.Failed = 1
			finish(job, batchv1.JobReasonBackoffLimitExceeded, "Job has reached the specified backoff limit",
				batchv1.JobFailureTarget, batchv1.JobFailed)
		case pod.Status.Phase == corev1.PodSucceeded:
			job.Status.Succeeded, job.Status.CompletionTime = 1, new(metav1.Now())
			finish(job, batchv1.JobReasonCompletionsReached, "Reached expected number of succeeded pods",
				batchv1.JobSuccessCriteriaMet, batchv1.JobComplete)
		default:
			return reconcile.Result{}, err
		}
	}
	// A patch cannot conflict with an adoption. The UID in it keeps it off a new Job of the same name.
	before.UID = ""
	return reconcile.Result{}, client.IgnoreNotFound(j.api.Status().Patch(ctx, job, client.MergeFrom(before)))
}

// podFor returns the Job's pod. The API server has put the Job's name and UID in the template's labels.
func podFor(job *batchv1.Job) *corev1.Pod {
	template := job.Spec.Template.DeepCopy()
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:       job.Namespace,
			Name:            fmt.Sprintf("%.57s-%.5s", job.Name, job.UID),
			Labels:          template.Labels,
			Annotations:     template.Annotations,
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(job, batchv1.SchemeGroupVersion.WithKind("Job"))},
		},
		Spec: template.Spec,
	}
}

func finish(job *batchv1.Job, reason, message string, conditions ...batchv1.JobConditionType) {
	job.Status.Active = 0
	for _, condition := range conditions {
		job.Status.Conditions = append(job.Status.Conditions, batchv1.JobCondition{
			Type: condition, Status: corev1.ConditionTrue, Reason: reason, Message: message,
			LastProbeTime: metav1.Now(), LastTransitionTime: metav1.Now(),
		})
	}
}
