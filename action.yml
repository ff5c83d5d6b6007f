name: evals
description: Puts the evals command on the PATH, at this action's own version, and can run it.
branding: {icon: check-circle, color: green}

inputs:
  args:
    description: Arguments to run evals with, such as "check". Quotes group words, and nothing is expanded. If there are none, evals is only installed.
    default: ""
  working-directory:
    description: The folder to run it in.
    default: .

runs:
  using: composite
  steps:
    # A branch moves, so the cache goes by the source and not by its name.
    - id: source
      name: Identify the source
      shell: bash
      env:
        VERSION: ${{ github.action_ref }}
      run: |
        cd "$GITHUB_ACTION_PATH"
        digest=$({
          echo "$VERSION"
          find go.mod go.sum assert cmd discover evaltest internal judge schema -type f -exec cksum {} +
        } | LC_ALL=C sort | git hash-object --stdin)
        {
          echo "version=$VERSION"
          echo "key=evals-$RUNNER_OS-$RUNNER_ARCH-$digest"
          echo "bin=$RUNNER_TEMP/evals-bin"
          echo "go=$(command -v go)"
        } >>"$GITHUB_OUTPUT"

    - id: cache
      uses: actions/cache/restore@v6
      with:
        key: ${{ steps.source.outputs.key }}
        path: ${{ steps.source.outputs.bin }}

    # A job that has Go keeps its own.
    - if: steps.cache.outputs.cache-hit != 'true' && steps.source.outputs.go == ''
      uses: actions/setup-go@v7
      with:
        go-version: stable
        cache: false

    - if: steps.cache.outputs.cache-hit != 'true'
      name: Build evals
      shell: bash
      env:
        BIN: ${{ steps.source.outputs.bin }}
        VERSION: ${{ steps.source.outputs.version }}
        CGO_ENABLED: "0"
        GOTOOLCHAIN: auto
        GOWORK: "off"
      run: |
        cd "$GITHUB_ACTION_PATH"
        unset GOOS GOARCH GOFLAGS # the job's are for its own code
        go build -buildvcs=false -ldflags "-s -w -X main.version=$VERSION" -o "$BIN/" ./cmd/evals

    # Saved now, since a job whose evals fail would not save it at its end.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        key: ${{ steps.source.outputs.key }}
        path: ${{ steps.source.outputs.bin }}

    - name: Put evals on the PATH
      shell: bash
      env:
        BIN: ${{ steps.source.outputs.bin }}
      run: echo "$BIN" >>"$GITHUB_PATH"

    - if: inputs.args != ''
      name: Run evals
      shell: bash
      env:
        ARGS: ${{ inputs.args }}
        FOLDER: ${{ inputs.working-directory }}
      run: |
        # xargs reads quotes as a shell does, but runs and expands nothing.
        xargs printf '%s\0' <<<"$ARGS" >"$RUNNER_TEMP/evals-args"
        args=()
        while IFS= read -r -d '' arg; do args+=("$arg"); done <"$RUNNER_TEMP/evals-args"
        if [ -z "${args[0]}" ]; then # evals would print its help, and pass
          echo "::error::args is blank; name a subcommand, or leave args out"
          exit 1
        fi
        cd -- "$FOLDER"
        evals "${args[@]}"
