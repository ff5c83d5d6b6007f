version: "2"
run:
  timeout: 20m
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
      min-complexity: 25
    misspell:
      ignore-rules: [contians, behavoir, nmae] # tests mistype keys on purpose
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        one-model-client:
          files: ["$all", "!**/internal/chat/*.go", "!**/examples/**", "!$test"]
          deny:
            - {pkg: github.com/sashabaranov/go-openai, desc: only internal/chat speaks to endpoints}
        command-only:
          files: ["$all", "!**/cmd/evals/*.go"]
          deny:
            - {pkg: github.com/spf13/cobra, desc: "the command's dependencies stay out of test binaries"}
        no-testing:
          files: ["$all", "!**/evaltest/*.go", "!**/internal/scripted/*.go", "!**/internal/testenv/*.go", "!$test"]
          deny:
            - {pkg: testing$, desc: only evaltest adapts the engine to package testing}
            - {pkg: github.com/evals/evals/evaltest$, desc: nothing but a host imports evaltest}
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
