#!/usr/bin/env bash
# install_test.sh BUILD_FOLDER
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cmake --install "$1" --prefix "$scratch/first" >/dev/null
prefix="$scratch/movéd here"
mv "$scratch/first" "$prefix"
ln -s "$prefix/bin/overlapse" "$scratch/overlapse"
cd "$scratch"

recordings=$prefix/share/overlapse/recordings
./overlapse presets --json >presets.json
grep -q '"fill-the-gpu"' presets.json
./overlapse compare "$recordings/pipeline.ovl" "$recordings/small-grids.ovl" -o report.html
grep -q '<svg' report.html
if [[ -x $prefix/bin/overlapse-gui ]]; then
  ./overlapse export "$recordings/pipeline.ovl" -o picture.png
  test -s picture.png
fi
test -s "$prefix/share/doc/overlapse/NOTICES.md"
