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
        # The import rules of docs/architecture.md. What is imported cannot import back, so they hold transitively.
        leaves:
          list-mode: lax
          files:
            - "**/internal/{text,tape}/**"
            - "**/internal/model/{chat,pause,wire}/*.go"
            - "**/internal/project/config/*.go"
            - "**/internal/sys/{atomicfile,filestamp,git,gosource,interrupt,parallel,proc,repo,shield,tempdir,testcache,testflag}/*.go"
            - "!$test"
          allow: [github.com/evals/evals/internal]
          deny:
            - {pkg: github.com/evals/evals, desc: a leaf imports no public package}
        above-assert:
          files:
            - "**/{assert,judge,discover,evaltest/agent}/*.go"
            - "**/internal/{load,result,model}/**"
            - "!**/internal/load/native/grounded.go" # these have checks that are the judge's
            - "!**/internal/load/{promptfoo,claudeplugin,waza,adk}/**"
            - "**/internal/{agents,agents/cli,agents/toolloop,sys/workspace}/*.go"
            - "!$test"
          deny:
            - {pkg: github.com/evals/evals/judge, desc: "of the public packages, import only assert"}
            - {pkg: github.com/evals/evals/discover, desc: "of the public packages, import only assert"}
            - {pkg: github.com/evals/evals/evaltest, desc: "of the public packages, import only assert"}
        engine:
          files: ["**/internal/engine/*.go", "!$test"]
          deny:
            - {pkg: github.com/evals/evals/internal/result/, desc: "the runner loads baselines and saves runs"}
            - {pkg: github.com/evals/evals/internal/project/manifest, desc: "the runner looks for drift"}
        one-model-client:
          files: ["$all", "!**/internal/model/chat/*.go", "!**/examples/**", "!$test"]
          deny:
            - {pkg: github.com/sashabaranov/go-openai, desc: only internal/model/chat speaks to endpoints}
        command-only:
          files: ["$all", "!**/cmd/evals/*.go"]
          deny:
            - {pkg: github.com/spf13/cobra, desc: "the command's dependencies stay out of test binaries"}
        small-binaries:
          files: ["$all", "!**/cmd/evals/**", "!**/internal/testutil/**", "!$test"]
          deny:
            - {pkg: text/template, desc: "it calls methods by name, so the linker would keep them all in every test binary"}
            - {pkg: github.com/google/go-cmp, desc: "it lists methods by reflection, with the same effect"}
            - {pkg: html/template, desc: "it imports text/template"}
            - {pkg: github.com/modelcontextprotocol, desc: "it adds 3 MB to every test binary"}
        no-testing:
          files: ["$all", "!**/evaltest/*.go", "!**/internal/testutil/**", "!**/examples/**", "!$test"]
          deny:
            - {pkg: testing$, desc: only evaltest adapts the engine to package testing}
            - {pkg: github.com/evals/evals/evaltest$, desc: nothing but a host imports evaltest}
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
