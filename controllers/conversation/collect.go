package conversation

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/parley-operator/parley/api/v1alpha1"
	"github.com/parley-operator/parley/controllers/kube"
)

// maxUnprompted is how many Turns an engine can cause in a row. The rest waits for the next prompt.
const maxUnprompted = 20

// collect makes a Turn for what the engine has begun by itself. A prompt that is waiting collects it anyway.
func (p *pass) collect(ctx context.Context) error {
	if p.link == nil || p.link.Heard().Stirred == 0 || p.queue.Head() != nil || p.leaseHolder() != p.pod.Name {
		return nil
	}
	name := kube.Digest("collect", string(p.pod.UID), fmt.Sprint(p.link.Heard().Stirred))
	if name == p.clocks.collected || p.clocks.unprompted >= maxUnprompted {
		return nil
	}
	spec := p.conversation.Spec
	turn := &v1alpha1.Turn{
		ObjectMeta: metav1.ObjectMeta{Namespace: p.conversation.Namespace, Name: name},
		Spec: v1alpha1.TurnSpec{
			Conversation: p.conversation.Name, Collect: p.pod.Name, ReceivedAt: metav1.NowMicro(),
			Source: v1alpha1.Source{Place: spec.Place, Direct: spec.Direct, Sender: v1alpha1.Sender{ID: "agent"}},
		},
	}
	turn.Labels = p.labels(turn)
	if err := p.Client.Create(ctx, turn); client.IgnoreAlreadyExists(err) != nil {
		return err
	}
	p.clocks.collected = name
	p.clocks.unprompted++
	return nil
}
