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
        # The layers of docs/architecture.md. Of this module, each may import only what it lists.
        0-values-and-languages:
          list-mode: lax
          files: ["**/pkg/event/**", "**/pkg/config/**", "**/pkg/retry/**", "**/pkg/masking/**", "**/pkg/lang/**", "**/pkg/format/**", "**/pkg/internal/sys/**", "!$test"]
          allow:
            - github.com/numastash/numastash/pkg/event
            - github.com/numastash/numastash/pkg/config
            - github.com/numastash/numastash/pkg/retry
            - github.com/numastash/numastash/pkg/masking
            - github.com/numastash/numastash/pkg/lang
            - github.com/numastash/numastash/pkg/format
            - github.com/numastash/numastash/pkg/internal/sys
          deny:
            - {pkg: github.com/numastash/numastash, desc: "layer 0 imports only itself"}
        1-clients:
          list-mode: lax
          files: ["**/pkg/client/**", "!$test"]
          allow:
            - github.com/numastash/numastash/pkg/event
            - github.com/numastash/numastash/pkg/config
            - github.com/numastash/numastash/pkg/retry
            - github.com/numastash/numastash/pkg/masking
            - github.com/numastash/numastash/pkg/lang
            - github.com/numastash/numastash/pkg/format
            - github.com/numastash/numastash/pkg/internal/sys
            - github.com/numastash/numastash/pkg/client
          deny:
            - {pkg: github.com/numastash/numastash, desc: "a client imports only layer 0"}
        2-codec-and-state:
          list-mode: lax
          files: ["**/pkg/codec/**", "**/pkg/state/**", "**/pkg/kit/durable/**", "!$test"]
          allow:
            - github.com/numastash/numastash/pkg/event
            - github.com/numastash/numastash/pkg/config
            - github.com/numastash/numastash/pkg/retry
            - github.com/numastash/numastash/pkg/masking
            - github.com/numastash/numastash/pkg/lang
            - github.com/numastash/numastash/pkg/format
            - github.com/numastash/numastash/pkg/internal/sys
            - github.com/numastash/numastash/pkg/codec
            - github.com/numastash/numastash/pkg/state
            - github.com/numastash/numastash/pkg/kit/durable
          deny:
            - {pkg: github.com/numastash/numastash, desc: "these import only layer 0"}
        3-contracts:
          list-mode: lax
          files: ["**/pkg/node/**", "!$test"]
          allow:
            - github.com/numastash/numastash/pkg/event
            - github.com/numastash/numastash/pkg/config
            - github.com/numastash/numastash/pkg/retry
            - github.com/numastash/numastash/pkg/masking
            - github.com/numastash/numastash/pkg/lang
            - github.com/numastash/numastash/pkg/format
            - github.com/numastash/numastash/pkg/internal/sys
            - github.com/numastash/numastash/pkg/codec
            - github.com/numastash/numastash/pkg/state
            - github.com/numastash/numastash/pkg/kit/durable
            - github.com/numastash/numastash/pkg/node$
          deny:
            - {pkg: github.com/numastash/numastash, desc: "pkg/node links no client, and nothing above it"}
        4a-kits:
          list-mode: lax
          files: ["**/pkg/kit/**", "!$test"]
          allow:
            - github.com/numastash/numastash/pkg/event
            - github.com/numastash/numastash/pkg/config
            - github.com/numastash/numastash/pkg/retry
            - github.com/numastash/numastash/pkg/masking
            - github.com/numastash/numastash/pkg/lang
            - github.com/numastash/numastash/pkg/format
            - github.com/numastash/numastash/pkg/internal/sys
            - github.com/numastash/numastash/pkg/client
            - github.com/numastash/numastash/pkg/codec
            - github.com/numastash/numastash/pkg/state
            - github.com/numastash/numastash/pkg/node$
            - github.com/numastash/numastash/pkg/kit
          deny:
            - {pkg: github.com/numastash/numastash, desc: "a kit knows no plugin, and no host"}
        4a-plugins:
          list-mode: lax
          files: ["**/plugins/*/*/**", "!$test"]
          allow:
            - github.com/numastash/numastash/pkg/event
            - github.com/numastash/numastash/pkg/config
            - github.com/numastash/numastash/pkg/retry
            - github.com/numastash/numastash/pkg/masking
            - github.com/numastash/numastash/pkg/lang
            - github.com/numastash/numastash/pkg/format
            - github.com/numastash/numastash/pkg/client
            - github.com/numastash/numastash/pkg/codec
            - github.com/numastash/numastash/pkg/state
            - github.com/numastash/numastash/pkg/node$
            - github.com/numastash/numastash/pkg/kit
            - github.com/numastash/numastash/plugins/internal
            - github.com/numastash/numastash/plugins/filter/jolt/internal
          deny:
            - {pkg: github.com/numastash/numastash, desc: "no plugin imports another, or sees how it is run"}
        4b-hosts:
          list-mode: lax
          files: ["**/pkg/numaflow/**", "**/pkg/harness/**", "**/pkg/internal/engine/**", "**/pkg/internal/pipeline/**", "**/pkg/internal/host/**", "!$test"]
          allow:
            - github.com/numastash/numastash/pkg/event
            - github.com/numastash/numastash/pkg/config
            - github.com/numastash/numastash/pkg/retry
            - github.com/numastash/numastash/pkg/masking
            - github.com/numastash/numastash/pkg/lang
            - github.com/numastash/numastash/pkg/format
            - github.com/numastash/numastash/pkg/internal/sys
            - github.com/numastash/numastash/pkg/codec
            - github.com/numastash/numastash/pkg/state
            - github.com/numastash/numastash/pkg/kit/durable
            - github.com/numastash/numastash/pkg/node$
            - github.com/numastash/numastash/pkg/numaflow
            - github.com/numastash/numastash/pkg/harness
            - github.com/numastash/numastash/pkg/internal/engine
            - github.com/numastash/numastash/pkg/internal/pipeline
            - github.com/numastash/numastash/pkg/internal/host
          deny:
            - {pkg: github.com/numastash/numastash, desc: "a host knows no client and no plugin"}
        5-tools:
          list-mode: lax
          files: ["**/pkg/internal/tool/**", "**/pkg/cli/**", "!$test"]
          allow:
            - github.com/numastash/numastash/pkg
          deny:
            - {pkg: github.com/numastash/numastash, desc: "the tools know no plugin"}
        test-support:
          list-mode: lax
          files: ["**/pkg/nodetest/**", "**/pkg/conformance/**", "!$test"]
          allow:
            - github.com/numastash/numastash/pkg
            - github.com/numastash/numastash/plugins/codec$
            - github.com/numastash/numastash/plugins/store
          deny:
            - {pkg: github.com/numastash/numastash, desc: "tests of a node link only the codecs and stores"}
        settings-in-one-place:
          files: ["**/plugins/*/*/**", "!**/plugins/internal/**", "!$test"]
          deny:
            - {pkg: go.yaml.in/yaml, desc: settings come through pkg/config}
            - {pkg: github.com/kelseyhightower/envconfig, desc: settings come through pkg/config}
        sdk-in-two-places:
          files: ["$all", "!**/pkg/numaflow/*.go", "!**/pkg/harness/*.go", "!**/test/bench/*.go"]
          deny:
            - {pkg: github.com/numaproj/numaflow-go, desc: "only pkg/numaflow serves the SDK, and only pkg/harness calls it"}
        grpc-where-it-is-spoken:
          files: ["$all", "!**/pkg/numaflow/*.go", "!**/pkg/harness/*.go", "!**/test/bench/*.go", "!**/plugins/*/otlp/*.go"]
          deny:
            - {pkg: google.golang.org/grpc, desc: "only Numaflow's SDK and OTLP speak gRPC"}
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/numastash/numastash]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
