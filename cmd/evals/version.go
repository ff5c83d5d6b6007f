package main

import (
	"cmp"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set by a release, with -ldflags "-X main.version=v1.2.3".
var version string

type buildJSON struct {
	Version  string `json:"version"`
	Commit   string `json:"commit,omitempty"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

func thisBuild() buildJSON {
	b := buildJSON{Version: version, Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
	if info, ok := debug.ReadBuildInfo(); ok {
		b.Version = cmp.Or(b.Version, info.Main.Version)
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				b.Commit = setting.Value
			}
		}
	}
	b.Version = cmp.Or(b.Version, "(devel)")
	return b
}

func (a *app) versionCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "version", Short: "Print the version of this command", Args: cobra.NoArgs}
	f := formatFlag(cmd, "text", "json")
	cmd.RunE = func(*cobra.Command, []string) error {
		b := thisBuild()
		if f.isJSON() {
			return a.printJSON(b)
		}
		a.linef("evals %s %s %s", b.Version, b.Go, b.Platform)
		return nil
	}
	return cmd
}
