#!/usr/bin/env bash
# Both builds must read the same from a capture, whichever wrote it: exchange_test.sh LINUX WINDOWS.exe FILE...
set -euo pipefail
linux=$1 windows=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# verdicts FILE COMMAND...
verdicts() {
  "${@:2}" stats "$1" --json
  "${@:2}" explain "$1" --json 2>/dev/null || echo "status $?" # An untraced capture has nothing to explain.
}

for file in "${@:3}"; do
  "$linux" export "$file" -o "$scratch/from linux.ovl"
  wine "$windows" export "$file" -o "$scratch/from windows.ovl"
  verdicts "$scratch/from linux.ovl" "$linux" >"$scratch/expected"
  verdicts "$scratch/from windows.ovl" "$linux" >"$scratch/on-linux"
  verdicts "$scratch/from linux.ovl" wine "$windows" >"$scratch/on-windows"
  for found in on-linux on-windows; do
    diff -u --strip-trailing-cr --label "$file" "$scratch/expected" "$scratch/$found"
  done
done
echo "exchange: $(($# - 2)) files passed"
