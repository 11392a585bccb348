package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/bridge/resume"
	"github.com/parley-operator/parley/bridge/wire"
	"github.com/parley-operator/parley/bridge/workspace"
)

// driver owns the pod's one engine. Its methods are called one at a time, and may take long.
type driver struct {
	Config
	providers []*wire.ProviderEndpoint
	gateway   wire.GatewayClient
	sessions  *workspace.Sessions
	// announce tells the manager which session is in use.
	announce func(*wire.Session)
	// stir tells the manager that the engine has begun something by itself.
	stir func()

	engine   engine.Engine
	settings *wire.Settings
	session  string
}

// prepare starts an engine ahead of the first run, which meets and reports any failure again.
func (d *driver) prepare(ctx context.Context, settings *wire.Settings) {
	err := d.ensure(settings, d.sessions.Choose(settings.GetEngine(), "", "").ID)
	if err == nil {
		err = d.engine.Prepare(ctx)
	}
	if err != nil && ctx.Err() == nil {
		d.Log.Error(err, "Could not prepare the engine")
	}
}

// run takes a run to its end, which it returns once the session is on the volume.
func (d *driver) run(r *run, order *wire.Run) *wire.Completed {
	session := d.sessions.Choose(order.GetSettings().GetEngine(), order.GetEpoch(), order.GetSession())
	if r.ctx.Err() != nil {
		return &wire.Completed{Session: session.ID}
	}
	if err := d.ensure(order.GetSettings(), session.ID); err != nil {
		return &wire.Completed{Session: session.ID, Error: err.Error()}
	}
	prompt, err := d.prompt(r.ctx, order)
	if err != nil {
		return &wire.Completed{Session: session.ID, Error: err.Error()}
	}

	host := &sessionKeeper{run: r, driver: d, session: session}
	steerer, _ := d.engine.(engine.Steerer)
	r.steerWith(steerer)
	end := d.turn(r.ctx, prompt, host)
	r.steerWith(nil)
	host.Started(&wire.Started{Session: cmp.Or(end.GetSession(), session.ID)})
	d.session = host.session.ID
	if err := host.saved(); err != nil {
		end.Error = strings.TrimSpace(err.Error() + "\n" + end.GetError())
		end.Outcome = wire.Completed_OUTCOME_FAILED
	}
	return end
}

// turn runs the engine. A panic, as on output that it did not expect, costs the turn and not the pod.
func (d *driver) turn(ctx context.Context, prompt engine.Prompt, host engine.Host) (end *wire.Completed) {
	defer func() {
		if cause := recover(); cause != nil {
			end = &wire.Completed{Error: fmt.Sprint("the engine's driver crashed: ", cause)}
			d.Log.Error(errors.New(clipCause(end.GetError(), maxLineChars)), "Engine panicked", "stack", string(debug.Stack()))
			d.close()
		}
	}()
	return cmp.Or(d.engine.Run(ctx, prompt, host), &wire.Completed{})
}

// ensure leaves an engine with these settings and this session, keeping the present one if it has them.
func (d *driver) ensure(settings *wire.Settings, session string) error {
	factory, known := d.Engines[cmp.Or(settings.GetDeclared().GetProtocol(), settings.GetEngine())]
	if !known {
		return fmt.Errorf("this pod has no engine %q, only: %s",
			settings.GetEngine(), strings.Join(slices.Sorted(maps.Keys(d.Engines)), ", "))
	}
	var provider *wire.ProviderEndpoint
	if i := slices.IndexFunc(d.providers, func(p *wire.ProviderEndpoint) bool { return p.GetName() == settings.GetProvider() }); i >= 0 {
		provider = d.providers[i]
	} else if settings.GetProvider() != "" || settings.GetDeclared() == nil {
		return fmt.Errorf("this pod has no provider %q", settings.GetProvider())
	}
	if err := d.Volume.Create(); err != nil {
		return err
	}
	if d.engine != nil && d.session == session && proto.Equal(d.settings, forProcess(settings)) {
		return nil
	}
	d.close()
	d.settings, d.session = forProcess(settings), session
	d.engine = factory(engine.Config{
		Dir:          d.Volume.Work(),
		Home:         d.Volume.Home(),
		Env:          engineEnv(d.Env),
		Provider:     provider,
		Model:        settings.GetModel(),
		SystemPrompt: settings.GetSystemPrompt(),
		Reasoning:    settings.GetReasoning(),
		Planning:     settings.GetMode() == wire.Mode_MODE_PLAN,
		MCPServers:   settings.GetMcpServers(),
		Declared:     settings.GetDeclared(),
		Stirred:      d.stir,
		Session:      session,
		Log:          d.Log.WithValues("engine", settings.GetEngine()),
	})
	return nil
}

// forProcess leaves out the modes that the runner applies by itself, so that a change of those restarts nothing.
func forProcess(settings *wire.Settings) *wire.Settings {
	settings = proto.CloneOf(settings)
	if settings.GetMode() != wire.Mode_MODE_PLAN {
		settings.Mode = wire.Mode_MODE_ASK
	}
	return settings
}

func (d *driver) close() {
	if d.engine != nil {
		d.engine.Close()
		d.engine = nil
	}
}

// sessionKeeper is a run's host that also stores its session, without holding up the first word.
type sessionKeeper struct {
	*run
	driver  *driver
	session workspace.Session

	once   sync.Once
	saving sync.WaitGroup
	err    error
}

// Started implements engine.Host.
func (k *sessionKeeper) Started(started *wire.Started) {
	k.once.Do(func() {
		k.session.ID = cmp.Or(clip(started.GetSession(), maxNameChars), k.session.ID)
		if k.session.ID != "" && k.driver.settings.GetDeclared() != nil {
			started = &wire.Started{Session: k.session.ID, SessionLost: started.GetSessionLost(), ResumeLine: resume.Line(k.session.Engine, k.session.ID)}
		}
		if k.session.ID != "" {
			k.driver.announce(&wire.Session{Engine: k.session.Engine, Id: k.session.ID, Epoch: k.session.Epoch})
		}
		// Even an unchanged session is saved: engines lose their history in silence when the volume is full.
		k.saving.Go(func() { k.err = k.driver.sessions.Save(k.session) })
	})
	k.run.Started(started)
}

// saved waits for the session to be stored. It tries again after a failure, as the turn may have made room.
func (k *sessionKeeper) saved() error {
	k.saving.Wait()
	if k.err == nil {
		return nil
	}
	return k.driver.sessions.Save(k.session)
}
