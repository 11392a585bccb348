// Command parley is the manager: it serves every Bridge in the cluster.
package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"

	"github.com/caarlos0/env/v11"
	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"
)

// config is the manager's environment.
type config struct {
	Namespace       string     `env:"PARLEY_NAMESPACE,notEmpty"`
	PodName         string     `env:"PARLEY_POD_NAME,notEmpty"`
	AgentImage      string     `env:"PARLEY_AGENT_IMAGE,notEmpty"`
	GatewayAddress  string     `env:"PARLEY_GATEWAY_ADDRESS,notEmpty"`
	GatewayListen   string     `env:"PARLEY_GATEWAY_LISTEN"    envDefault:":8443"`
	ProbeListen     string     `env:"PARLEY_PROBE_LISTEN"      envDefault:":8081"`
	AllowedAPIHosts []string   `env:"PARLEY_ALLOWED_API_HOSTS"`
	LogLevel        slog.Level `env:"PARLEY_LOG_LEVEL"         envDefault:"info"`
}

func main() {
	if err := run(signals.SetupSignalHandler()); err != nil {
		fmt.Fprintln(os.Stderr, "parley:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	cfg, err := env.ParseAs[config]()
	if err != nil {
		return err
	}
	logger := logr.FromSlogHandler(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: cfg.LogLevel}))
	log.SetLogger(logger)
	klog.SetLogger(logger)

	mgr, err := newManager(cfg)
	if err != nil {
		return err
	}
	if err := wire(ctx, mgr, cfg); err != nil {
		return err
	}
	return mgr.Start(ctx)
}
