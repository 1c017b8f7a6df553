#!/usr/bin/env bash
# What `overlapse record` costs on this machine's GPU. Usage, after ./dev test: record-cost.sh build/release
set -euo pipefail
build=$(cd "$1" && pwd)
subject=$build/check/gpu-subject
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

for _ in 1 2 3 4 5; do
  "$subject" storm 200000 >>untraced
  CUDA_INJECTION64_PATH=$build/check/libbare-tracer.so "$subject" storm 200000 >>bare-tracer
  "$build/bin/overlapse" record -o few.ovl -- "$subject" storm 200000 >>recorded 2>/dev/null
  # shellcheck disable=SC2016  # The inner shell expands it.
  ended=$("$build/bin/overlapse" record -o many.ovl -- sh -c '"$0" storm 1000000 >/dev/null; date +%s%6N' "$subject" 2>/dev/null)
  echo $(($(date +%s%6N) - ended)) >>from-end-to-saved
done
for times in untraced bare-tracer recorded from-end-to-saved; do
  printf '%-18s median %s µs of %s\n' "$times" "$(sort -n "$times" | sed -n 3p)" "$(sort -n "$times" | xargs)"
done
echo "A million launches take $(wc -c <many.ovl) bytes."
"$build/bin/overlapse" stats many.ovl --json | grep -m2 -E '"(dropped_records|kernels)"'
