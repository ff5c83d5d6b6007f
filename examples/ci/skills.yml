# For a repository with no Go code. Copy this file to .github/workflows/skills.yml.
# It needs no key: the recorded model calls are replayed and regraded.
name: skills

on:
  push:
    branches: [main, master]
  pull_request: # never pull_request_target: an eval's run: checks are code

permissions:
  contents: read
  pull-requests: write # for the comment

# An older run must not overwrite a newer one's comment.
concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash # on a Windows runner too

jobs:
  replay:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 2 # a pull request is checked out as a merge, whose first parent is its base
          persist-credentials: false
      - uses: evals/evals@main # pin a commit, to choose when you upgrade
        with:
          args: check
      - name: Replay
        run: evals run
        env:
          EVALS_STRICT: "1" # a case with no recording fails, where it would skip
          EVALS_RESULTS: ${{ runner.temp }}/results
      - name: Summarize
        if: ${{ !cancelled() }}
        run: |
          if [ -d "$RUNNER_TEMP/results" ]; then
            evals report --format markdown "$RUNNER_TEMP/results" >>"$GITHUB_STEP_SUMMARY"
          fi
      - name: Compare with the base
        if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        run: |
          git branch --force "$GITHUB_BASE_REF" HEAD^
          # The replay decides the job. A base that has no evals yet is no failure.
          evals compare "$GITHUB_BASE_REF" --format markdown >"$RUNNER_TEMP/compare.md" ||
            printf '\n%s\n' "Nothing could be compared. The job's log says why." >>"$RUNNER_TEMP/compare.md"
          cat "$RUNNER_TEMP/compare.md" >>"$GITHUB_STEP_SUMMARY"
      # A fork's token cannot write, so its comparison is only in the job summary.
      - name: Comment
        if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          mark='<!-- evals compare -->'
          { echo "$mark"; cat "$RUNNER_TEMP/compare.md"; } >"$RUNNER_TEMP/comment.md"
          issues="repos/$GITHUB_REPOSITORY/issues"
          ids=$(gh api --paginate "$issues/$NUMBER/comments" \
            --jq ".[] | select(.user.login == \"github-actions[bot]\" and (.body | startswith(\"$mark\"))) | .id")
          if [ -n "$ids" ]; then
            gh api --silent --method PATCH "$issues/comments/${ids%%$'\n'*}" --field "body=@$RUNNER_TEMP/comment.md"
          else
            gh api --silent --method POST "$issues/$NUMBER/comments" --field "body=@$RUNNER_TEMP/comment.md"
          fi
