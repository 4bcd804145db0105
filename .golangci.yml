version: "2"
run:
  timeout: 10m
  build-tags: [oracle]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    gocognit:
      min-complexity: 30
    misspell:
      ignore-rules: [mosquitto]
    nolintlint:
      require-explanation: true
      require-specific: true
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    depguard:
      rules:
        pkg-knows-no-plugin:
          files: ["**/pkg/**"]
          deny:
            - {pkg: github.com/numastash/numastash/plugins, desc: "imports point one way: cmd, plugins, pkg"}
            - {pkg: github.com/numastash/numastash/cmd, desc: "imports point one way: cmd, plugins, pkg"}
        plugins-stand-alone:
          files: ["**/plugins/*/*/*.go", "!$test"]
          deny:
            - {pkg: github.com/numastash/numastash/plugins, desc: no plugin imports another; move what they share to pkg}
            - {pkg: github.com/numastash/numastash/cmd, desc: "imports point one way: cmd, plugins, pkg"}
            - {pkg: github.com/numastash/numastash/pkg/numaflow, desc: a plugin never sees how it is served}
            - {pkg: github.com/numastash/numastash/pkg/internal/pipeline, desc: a plugin never sees the pipeline}
            - {pkg: github.com/numastash/numastash/pkg/internal/host/runner, desc: a plugin never sees how it is run}
            - {pkg: github.com/kelseyhightower/envconfig, desc: settings come through pkg/config}
            - {pkg: go.yaml.in/yaml, desc: settings come through pkg/config}
        sdk-in-two-places:
          files: ["$all", "!**/pkg/numaflow/*.go", "!**/pkg/harness/*.go", "!**/test/bench/*.go"]
          deny:
            - {pkg: github.com/numaproj/numaflow-go, desc: "only pkg/numaflow serves the SDK, and only pkg/harness calls it"}
            - {pkg: google.golang.org/grpc, desc: "only pkg/numaflow serves the SDK, and only pkg/harness calls it"}
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/numastash/numastash]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
