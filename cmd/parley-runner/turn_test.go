package main

import (
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/parley-operator/parley/bridge/wire"
	"github.com/parley-operator/parley/hack/model"
)

var errRestart = status.Error(codes.Unavailable, "restarting")

// allow starts a command as run 1, and allows it.
func (c *call) allow(command string) {
	c.start(&wire.Run{Id: "1", Prompt: "run: " + command})
	c.decide("1", until(c, (*wire.Event).GetApproval), wire.Verdict_VERDICT_ALLOW)
}

func TestAnswerIsStreamedAndNeverRunTwice(t *testing.T) {
	p, c := startPod(t)
	c.send(&wire.Order{Kind: &wire.Order_Prepare{Prepare: &wire.Prepare{Settings: claudeSettings}}})
	end := c.play(&wire.Run{Id: "1", Prompt: "hello"})
	var streamed strings.Builder
	for _, event := range c.events {
		streamed.WriteString(event.GetText().GetDelta())
	}
	assert.Equal(t, model.Greeting, streamed.String())
	assert.Equal(t, model.Greeting, end.GetAnswer())
	require.NotEmpty(t, end.GetSession())
	assert.Equal(t, end.GetSession(), c.events[0].GetStarted().GetSession())
	assert.Equal(t, end.GetSession(), c.session.GetId())

	assert.Equal(t, model.Greeting, c.play(&wire.Run{Id: "1", Prompt: "hello"}).GetAnswer())
	c.rest()
	c.start(&wire.Run{Id: "1", Prompt: "hello"})
	c.play(&wire.Run{Id: "2", Prompt: "again"})
	requests := p.model.Requests()
	require.Len(t, requests, 2)
	assert.Equal(t, []string{"hello"}, requests[1].Earlier)
}

func TestModelGetsTheKeyAndTheAgentDoesNot(t *testing.T) {
	p, c := startPod(t)
	c.allow("env > seen")
	c.answered()
	assert.Equal(t, modelKey, p.model.Requests()[0].Key)
	env := p.await("seen")
	assert.Contains(t, env, "NO_PROXY=127.0.0.1")
	for _, private := range []string{modelKey, "first-token", wire.EnvSocket} {
		assert.NotContains(t, env+p.log("run")+p.log("broker"), private)
	}
	assert.NoFileExists(t, p.path("socket"), "the agent could speak for the pod there")

	require.NoError(t, os.Remove(p.path("main")))
	c.start(&wire.Run{Id: "2", Prompt: "hello"})
	assert.Contains(t, until(c, (*wire.Event).GetCompleted).GetError(), "provider main: its key is missing")
}

func TestApprovalOutlivesTheManager(t *testing.T) {
	p, c := startPod(t)
	run := &wire.Run{Id: "1", Prompt: "run: echo ran >> proof"}
	c.start(run)
	asked := until(c, (*wire.Event).GetApproval)
	c.end(errRestart)

	c = p.manager.accept("200")
	c.start(run)
	assert.Equal(t, asked.String(), until(c, (*wire.Event).GetApproval).String())
	assert.Equal(t, c.session.GetId(), c.events[0].GetStarted().GetSession())
	assert.NoFileExists(t, p.path("volume/work/proof"))
	c.decide("1", asked, wire.Verdict_VERDICT_ALLOW_FOR_SESSION)
	c.decide("1", asked, wire.Verdict_VERDICT_DENY)
	assert.Equal(t, asked.GetId(), until(c, (*wire.Event).GetSettled).GetApproval())
	c.answered()
	assert.Equal(t, "ran", p.await("proof"))

	c.play(&wire.Run{Id: "2", Prompt: run.GetPrompt(), Grants: []string{asked.GetGrant()}})
	assert.Equal(t, "ran\nran", p.await("proof"))
}

func TestNextPodResumesUntilANewEpoch(t *testing.T) {
	p, c := startPod(t)
	first := c.play(&wire.Run{Id: "1", Prompt: "remember pelican", Epoch: "a"})
	c.rest()
	p.terminate()
	p.exitsCleanly()

	c = p.start()
	resumed := c.play(&wire.Run{Id: "2", Prompt: "what did I say", Epoch: "a"})
	assert.Contains(t, resumed.GetAnswer(), "pelican")
	assert.Equal(t, first.GetSession(), resumed.GetSession())

	fresh := c.play(&wire.Run{Id: "3", Prompt: "what did I say", Epoch: "b"})
	assert.NotContains(t, fresh.GetAnswer(), "pelican")
	assert.NotEqual(t, first.GetSession(), fresh.GetSession())
	assert.Equal(t, []string{fresh.GetSession(), "b"}, []string{c.session.GetId(), c.session.GetEpoch()})
}

func TestStopAndTimeoutKeepTheSession(t *testing.T) {
	p, c := startPod(t)
	c.play(&wire.Run{Id: "1", Prompt: "remember pelican"})

	c.start(&wire.Run{Id: "2", Prompt: "run: touch proof"})
	until(c, (*wire.Event).GetApproval)
	c.send(&wire.Order{Kind: &wire.Order_Stop{Stop: &wire.Stop{Run: "2"}}})
	until(c, (*wire.Event).GetSettled)
	assert.Equal(t, wire.Completed_OUTCOME_STOPPED, until(c, (*wire.Event).GetCompleted).GetOutcome())

	c.start(&wire.Run{Id: "3", Prompt: "hang", TimeoutMillis: 500})
	assert.Equal(t, wire.Completed_OUTCOME_TIMED_OUT, until(c, (*wire.Event).GetCompleted).GetOutcome())

	assert.Contains(t, c.play(&wire.Run{Id: "4", Prompt: "what did I say"}).GetAnswer(), "pelican")
	assert.NoFileExists(t, p.path("volume/work/proof"))
}

func TestTerminatedPodFinishesItsTurnAndDeclinesTheNext(t *testing.T) {
	p, c := startPod(t)
	c.start(&wire.Run{Id: "1", Prompt: "hang"})
	until(c, (*wire.Event).GetText)
	p.terminate()
	close(p.release)
	assert.Equal(t, "Working done", c.answered().GetAnswer())

	c.start(&wire.Run{Id: "2", Prompt: "hello"})
	assert.Equal(t, "2", c.report().GetDeclined().GetRun())
	c.rest()
	p.exitsCleanly()
	assert.Len(t, p.model.Requests(), 1)
}

// BenchmarkFirstWord times a warm pod's way in, from the order to the model, and its way out, from the
// model's first word to the manager. Both include the engine.
func BenchmarkFirstWord(b *testing.B) {
	p, c := startPod(b)
	c.play(&wire.Run{Id: "warm", Prompt: "hello"})
	var in, out time.Duration
	for i := 1; b.Loop(); i++ {
		ordered := time.Now()
		c.start(&wire.Run{Id: strconv.Itoa(i), Prompt: "hello"})
		until(c, (*wire.Event).GetText)
		heard := time.Now()
		c.answered()
		request := p.model.Requests()[i]
		in, out = in+request.Received.Sub(ordered), out+heard.Sub(request.FirstDelta)
	}
	b.ReportMetric(in.Seconds()*1000/float64(b.N), "ms-in")
	b.ReportMetric(out.Seconds()*1000/float64(b.N), "ms-out")
}

// BenchmarkStart times a pod from its programs' start to the manager's first sight of it.
func BenchmarkStart(b *testing.B) {
	p := newPod(b)
	for b.Loop() {
		p.start()
		b.StopTimer()
		p.terminate()
		p.exitsCleanly()
		b.StartTimer()
	}
}
