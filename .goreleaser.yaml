# A tag such as v0.1.0 is released by .github/workflows/release.yml.
# To build everything and publish nothing: goreleaser release --snapshot --clean
version: 2
project_name: evals

builds:
  - main: ./cmd/evals
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - name_template: "evals_{{ .Os }}_{{ .Arch }}" # no version, so that a link to the latest release holds
    formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    files: [LICENSE, README.md, CHANGELOG.md]

checksum:
  name_template: checksums.txt

changelog:
  disable: true # CHANGELOG.md is the one

release:
  prerelease: auto
