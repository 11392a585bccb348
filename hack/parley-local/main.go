// Command parley-local runs Parley on this machine, without Docker, root or a cluster.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/parley-operator/parley/hack/local"
)

const isolationWarning = "This cluster isolates nothing: agents run as your user, and can read your files and its Secrets."

func main() {
	root := &cobra.Command{
		Use:          "parley-local",
		Short:        "Run Parley on this machine, without Docker, root or a cluster",
		Long:         "Run Parley on this machine, without Docker, root or a cluster.\n" + isolationWarning,
		SilenceUsage: true,
	}
	root.CompletionOptions.DisableDefaultCmd = true
	root.AddCommand(upCommand(), demoCommand())

	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	// A second signal ends the program at once, and the cluster's watchdog ends its children.
	context.AfterFunc(ctx, stop)
	if root.ExecuteContext(ctx) != nil {
		os.Exit(1)
	}
}

// startCluster starts a cluster in dir with the programs that lie beside this one.
func startCluster(ctx context.Context, dir string) (*local.Cluster, error) {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err != nil {
		return nil, fmt.Errorf("find this program: %w", err)
	}
	return local.Start(ctx, local.Options{Dir: dir, BinDir: filepath.Dir(self)})
}
