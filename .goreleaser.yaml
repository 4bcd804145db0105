version: 2
project_name: numastash
builds:
  - main: ./cmd/numastash
    env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    tags: [oracle]
    ldflags: ["-s -w -X github.com/numastash/numastash/pkg/cli.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
archives:
  # The README's commands work in the unpacked folder.
  - wrap_in_directory: true
    files: [LICENSE, README.md, CHANGELOG.md, docs, examples, manifests]
checksum:
  name_template: checksums.txt
