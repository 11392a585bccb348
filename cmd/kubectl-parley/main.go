// Command kubectl-parley is a kubectl plugin that shows how Parley is doing.
package main

import (
	"os"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"
)

func main() {
	flags := genericclioptions.NewConfigFlags(true)
	root := &cobra.Command{
		Use:          "kubectl-parley",
		Short:        "Show how Parley is doing",
		Annotations:  map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl parley"},
		SilenceUsage: true,
	}
	flags.AddFlags(root.PersistentFlags())
	root.AddCommand(statusCommand(flags))
	if root.Execute() != nil {
		os.Exit(1)
	}
}
