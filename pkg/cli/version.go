package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set by the Makefile and the Dockerfile; go install records its own.
var version string

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  numastash version",
		Args:    cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			own, sdk := "(devel)", "(unknown)"
			if build, ok := debug.ReadBuildInfo(); ok {
				own = cmp.Or(build.Main.Version, own)
				for _, module := range build.Deps {
					if module.Path == "github.com/numaproj/numaflow-go" {
						sdk = module.Version
					}
				}
			}
			fmt.Fprintf(a.console.Stdout, "numastash %s (numaflow-go %s, %s %s/%s)\n", cmp.Or(version, own), sdk, runtime.Version(), runtime.GOOS, runtime.GOARCH)
		},
	}
}
