package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/parley-operator/parley/hack/demo"
)

func demoCommand() *cobra.Command {
	var (
		d       demo.Demo
		envFile string
	)
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Chat with an agent on a cluster that lasts as long as the chat",
		Long: `Start a cluster, apply the sample Bridge and chat with a real engine on a scripted model.
Without a terminal, a short conversation is played.

` + isolationWarning,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if envFile != "" {
				if d.Account, err = demo.ReadAccount(envFile); err != nil {
					return err
				}
			}
			if err := d.Check(); err != nil {
				return err
			}
			if d.Out = cmd.OutOrStdout(); term.IsTerminal(int(os.Stdin.Fd())) {
				d.In = os.Stdin
			}
			return runDemo(cmd.Context(), &d)
		},
	}
	cmd.Flags().StringVar(&d.Platform, "platform", "telegram", "telegram, slack, discord or feishu")
	cmd.Flags().StringVar(&d.Engine, "engine", "claude", "claude, codex, opencode or pi")
	cmd.Flags().StringVar(&envFile, "env-file", "", "file with a real bot's token and a real model's key")
	return cmd
}

func runDemo(ctx context.Context, d *demo.Demo) error {
	dir, err := os.MkdirTemp("", "parley-demo-")
	if err != nil {
		return err
	}
	// The directory holds the Secrets, so it never stays.
	defer os.RemoveAll(dir)
	fmt.Fprintln(d.Out, "Starting a local cluster.", isolationWarning)
	cluster, err := startCluster(ctx, dir)
	if err != nil {
		return err
	}
	return errors.Join(d.Run(ctx, cluster.Kubeconfig()), cluster.Stop())
}
