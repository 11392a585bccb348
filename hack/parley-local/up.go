package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

func upCommand() *cobra.Command {
	var dir string
	cmd := &cobra.Command{
		Use:   "up --dir DIR",
		Short: "Run an API server, the manager and a node until interrupted",
		Long: `Run an API server, the manager and a node that runs pods as local processes.

It writes DIR/kubeconfig and DIR/manager.pid, prints "ready" and stays in the foreground.
The manager is restarted if it dies. Objects and claims stay in DIR for the next run.
etcd and kube-apiserver come from KUBEBUILDER_ASSETS or "make tools", and engines from PATH.

` + isolationWarning,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cmd.PrintErrln(isolationWarning)
			cluster, err := startCluster(cmd.Context(), dir)
			if err != nil {
				return err
			}
			cmd.PrintErrf("kubeconfig:  %s\nmanager log: %s\n", cluster.Kubeconfig(), cluster.ManagerLog())
			fmt.Fprintln(cmd.OutOrStdout(), "ready")
			<-cmd.Context().Done()
			return cluster.Stop()
		},
	}
	cmd.Flags().StringVar(&dir, "dir", "", "directory for the cluster's kubeconfig, logs, objects and claims")
	cobra.CheckErr(cmd.MarkFlagRequired("dir"))
	return cmd
}
