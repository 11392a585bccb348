package pi

import "time"

// resumeWait is well over the 100 ms after which Pi goes on from a compaction, if it finds that it can.
const resumeWait = 500 * time.Millisecond

// pace decides when Pi is given a run's prompts, and when the run is over.
//
// Pi has no event for the latter: agent_end may be followed by a retry or a compaction. It announces those before it
// reads its input again, so the run is over if Pi is still idle when it has answered a further command.
type pace struct {
	send func(command)
	// waiting are the prompts not yet sent. Two at once, or one during a pause, could both start Pi's loop.
	waiting []command

	// offered is set while a prompt awaits its response, and probing while get_state does.
	offered, probing bool
	working, paused  bool
	// overdue ends a pause that Pi may never end.
	overdue <-chan time.Time

	over bool
	// leftover is set if Pi still holds a prompt at the end, as it does after a failure.
	leftover bool
}

func (p *pace) add(prompt command) {
	p.waiting = append(p.waiting, prompt)
	p.advance()
}

func (p *pace) observe(l line) {
	switch {
	case l.answers(sendPrompt):
		p.offered = false
	case l.answers(getState):
		p.probing = false
		p.over, p.leftover = p.idle(), l.State.Queued > 0
	case l.Type == "agent_start":
		p.working, p.paused, p.overdue = true, false, nil
	case l.Type == "agent_end":
		p.working = false
	case l.Type == "auto_retry_start", l.Type == "compaction_start":
		p.paused = true
	case l.Type == "compaction_end" && l.WillRetry:
		p.overdue = time.After(resumeWait)
	case l.Type == "compaction_end":
		p.paused = false
	default:
		return
	}
	p.advance()
}

func (p *pace) endPause() {
	p.paused = false
	p.advance()
}

func (p *pace) idle() bool { return len(p.waiting) == 0 && !p.offered && !p.working && !p.paused }

func (p *pace) advance() {
	switch {
	case len(p.waiting) > 0 && !p.offered && !p.paused:
		p.send(p.waiting[0])
		p.waiting, p.offered = p.waiting[1:], true
	case p.idle() && !p.probing && !p.over:
		p.send(command{Type: getState})
		p.probing = true
	}
}
