#!/usr/bin/env bash
# Runs the configs in internal/testutil/peers through the real promptfoo, rewrites the
# results kept beside them, and compares ours with those. It does the same for the
# templates in internal/load/promptfoo/nunjucks. `git diff` then shows what changed.
# Every model reply is scripted: no key is needed and nothing is spent.
#
#   scripts/compare-promptfoo.sh [flags for the test binary, such as -test.run=Promptfoo/csv]
#
# It needs Linux, Go, Node.js 20 or later, npm, python3, unshare and ip. Set
# EVALS_TEST_PROMPTFOO_PREFIX to a folder to keep promptfoo between runs.
set -euo pipefail

version=0.121.20

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
prefix=$(realpath -m "${EVALS_TEST_PROMPTFOO_PREFIX:-$scratch/prefix}")
mkdir -p "$prefix" "$scratch"/{home,path,tmp}
cd "$(dirname "$0")/.."

# Install scripts stay off, so that nothing from these packages runs outside the namespace.
if ! grep -qsF "\"version\": \"$version\"" "$prefix/node_modules/promptfoo/package.json"; then
	npm install --prefix "$prefix" --ignore-scripts --no-audit --no-fund --save-exact "promptfoo@$version"
fi

go test -c -o "$scratch/peers.test" ./internal/testutil/peers
go test -c -o "$scratch/nunjucks.test" ./internal/load/promptfoo/nunjucks

ln -s "$(node -p process.execPath)" "$scratch/path/node"
ln -s "$(python3 -c 'import sys; print(sys.executable)')" "$scratch/path/python3"

namespaces=(--net)
if ((EUID != 0)); then
	namespaces+=(--map-root-user)
fi
isolated() {
	PATH=$PATH:/usr/sbin:/sbin unshare "${namespaces[@]}" sh -c 'ip link set lo up && exec env -i "$@"' sh \
		PATH="$scratch/path" HOME="$scratch/home" TMPDIR="$scratch/tmp" "$@"
}

(
	cd internal/load/promptfoo/nunjucks
	isolated NODE_PATH="$prefix/node_modules" node testdata/record.cjs
	isolated "$scratch/nunjucks.test" -test.run=Nunjucks
)
cd internal/testutil/peers
isolated EVALS_TEST_SLOW=1 EVALS_TEST_PROMPTFOO="$prefix/node_modules/promptfoo/dist/src/entrypoint.js" \
	"$scratch/peers.test" -test.timeout=15m "$@"
