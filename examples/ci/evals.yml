# Copy this file to .github/workflows/evals.yml.
name: evals

on:
  push:
  pull_request:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash # on a Windows runner too

jobs:
  # Free, and needs no key: the recorded model calls are replayed and regraded.
  replay:
    if: github.event_name == 'push' || github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version-file: go.mod
      - name: Replay
        run: go test -count=1 ./...
        env:
          EVALS_STRICT: "1" # a case with no recording fails, where it would skip
          EVALS_RESULTS: ${{ runner.temp }}/results
      - name: Summarize
        if: ${{ !cancelled() }}
        run: |
          # Tests that only use evaltest.Context save no results.
          if [ -d "$RUNNER_TEMP/results" ]; then
            go tool evals report --format markdown "$RUNNER_TEMP/results" >>"$GITHUB_STEP_SUMMARY"
          fi

  # Paid: every case against the model, in four shards.
  live:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version-file: go.mod
      - name: Run live
        run: go test -tags evals_live -count=1 -timeout 55m ./...
        env:
          EVALS_SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
          EVALS_RESULTS: ${{ runner.temp }}/results
          EVALS_MAX_CALLS: "500" # for each package in each shard
          EVALS_MODEL: ${{ vars.EVALS_MODEL }}
          OPENAI_BASE_URL: ${{ vars.OPENAI_BASE_URL }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/results
          overwrite: true

  report:
    needs: live
    if: ${{ !cancelled() && needs.live.result != 'skipped' }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version-file: go.mod
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          path: ${{ runner.temp }}/results/tonight
      - uses: actions/cache/restore@v6
        with:
          path: ${{ runner.temp }}/results/earlier
          key: evals-history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: evals-history-
      - name: Merge the shards
        run: |
          results="$RUNNER_TEMP/results"
          go tool evals review "$results"
          go tool evals report --format markdown "$results" >>"$GITHUB_STEP_SUMMARY"
          go tool evals report --format html "$results" >"$RUNNER_TEMP/report.html"
          mkdir -p "$results/earlier"
          find "$results/tonight" -name history.jsonl -exec awk 1 {} + >>"$results/earlier/history.jsonl"
      - uses: actions/cache/save@v6
        with:
          path: ${{ runner.temp }}/results/earlier
          key: evals-history-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v7
        with:
          name: report
          path: ${{ runner.temp }}/report.html
          overwrite: true
      - name: Check each skill's trigger accuracy
        run: go tool evals history "$RUNNER_TEMP/results"
