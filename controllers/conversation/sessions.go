package conversation

import (
	"slices"

	"github.com/parley-operator/parley/api/v1alpha1"
	"github.com/parley-operator/parley/bridge/command"
	"github.com/parley-operator/parley/bridge/resume"
	"github.com/parley-operator/parley/controllers/settings"
)

// session returns the id of an engine's current session. It is empty if there is none.
func (p *pass) session(engine string) string {
	for _, session := range p.conversation.Status.Sessions {
		if string(session.Engine) == engine && !session.Ended {
			return session.ID
		}
	}
	return ""
}

// noteSession copies the session that the Lease's holder reports, unless a Turn has ended it since.
func (p *pass) noteSession() {
	if p.link == nil || p.bridge == nil || p.leaseHolder() != p.pod.Name {
		return
	}
	reported, epoch := p.link.Heard().Session, p.conversation.Status.Epoch
	if reported.GetId() != "" && settings.IsEngine(p.bridge, reported.GetEngine()) && (epoch == "" || reported.GetEpoch() == epoch) {
		p.makeCurrent(v1alpha1.SessionReference{Engine: v1alpha1.Name(reported.GetEngine()), ID: reported.GetId()})
	}
}

func (p *pass) makeCurrent(current v1alpha1.SessionReference) {
	if p.session(string(current.Engine)) == current.ID {
		return
	}
	status := &p.conversation.Status
	status.Sessions = slices.DeleteFunc(status.Sessions, func(s v1alpha1.Session) bool { return s.SessionReference == current })
	p.endSessions(func(s v1alpha1.Session) bool { return s.Engine == current.Engine })
	if len(status.Sessions) >= v1alpha1.MaxSessions {
		oldest := max(0, slices.IndexFunc(status.Sessions, func(s v1alpha1.Session) bool { return s.Ended }))
		status.Sessions = slices.Delete(status.Sessions, oldest, oldest+1)
	}
	status.Sessions = append(status.Sessions, v1alpha1.Session{SessionReference: current})
}

func (p *pass) endSessions(ends func(v1alpha1.Session) bool) {
	sessions := p.conversation.Status.Sessions
	for i := range sessions {
		sessions[i].Ended = sessions[i].Ended || ends(sessions[i])
	}
}

// beginEpoch makes the volume's record of sessions lapse, and with it what was allowed for the session.
func (p *pass) beginEpoch(turn *v1alpha1.Turn) {
	p.conversation.Status.Epoch, p.conversation.Status.Grants = turn.Name, nil
}

// resume makes the session that a Turn names the current one, on its engine.
func (p *pass) resume(turn *v1alpha1.Turn) (answer string, ok bool) {
	wanted := turn.Spec.Session
	if wanted == nil || !slices.ContainsFunc(p.conversation.Status.Sessions, func(s v1alpha1.Session) bool { return s.SessionReference == *wanted }) {
		return "That session is not one of this conversation's, so nothing was run.", false
	}
	engine := string(wanted.Engine)
	if p.settings().Value(command.Agent) != engine {
		if _, ok := p.choose(command.Agent, engine); !ok {
			return "That session's engine, " + engine + ", is not available here any more, so nothing was run.", false
		}
	}
	if p.session(engine) != wanted.ID {
		p.beginEpoch(turn)
		p.makeCurrent(*wanted)
	}
	return "The conversation goes on from " + resume.Line(engine, wanted.ID), true
}
