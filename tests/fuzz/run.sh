#!/usr/bin/env bash
# Started by ./dev fuzz: run.sh BUILD_FOLDER SECONDS [TARGET...]. Runs one target on each core.
set -euo pipefail
export build=$1 seconds=$2
targets=("${@:3}")
if ((${#targets[@]} == 0)); then mapfile -t targets < <("$build/check/overlapse-fuzz"); fi

fuzz() {
  local inputs=$build/inputs/$1 found=$build/found/$1 log=$build/$1.log
  mkdir -p "$inputs" "$found"
  if "$build/check/overlapse-fuzz" "-max_total_time=$seconds" -timeout=20 "-artifact_prefix=$found/" "$inputs" >"$log" 2>&1; then
    echo "$1: clean. $(tail -n 1 "$log")"
  else
    echo "$1: FAILED. See $log. Once it is mended, copy the input from $found to tests/fixtures/fuzz/$1."
    return 1
  fi
}
export -f fuzz
# shellcheck disable=SC2016 # The inner shell expands it.
printf '%s\n' "${targets[@]}" | xargs -n 1 -P "$(nproc)" bash -c 'fuzz "$0"'
