# shellcheck shell=bash
# What ./dev gets from conda-forge, into the user's cache.

CONDA_CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/overlapse
# The tracer reads 3.9 to 3.15. 3.8 stands for a release that it does not know.
TEST_PYTHONS=(3.8 3.9 3.10 3.11 3.12 3.13 3.14 3.15)

# Prints nothing if there is none.
conda_tool() { command -v micromamba || command -v mamba || command -v conda || true; }

# conda_create FOLDER PACKAGE...
conda_create() {
  "$(conda_tool)" create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:2}" >&2
}

# Sets OVERLAPSE_PYTHONS to a folder with one folder for each release. The tests skip those that are missing.
get_test_pythons() {
  local release
  if [[ -n ${OVERLAPSE_PYTHONS:-} ]]; then return; fi
  export OVERLAPSE_PYTHONS=$CONDA_CACHE/python
  if [[ -z $(conda_tool) ]]; then
    say "found neither micromamba nor conda, so Python stacks are tested with the system's Python only."
    return
  fi
  for release in "${TEST_PYTHONS[@]}"; do
    if [[ -x $OVERLAPSE_PYTHONS/$release/bin/python3 ]]; then continue; fi
    say "getting Python $release from conda-forge, into $OVERLAPSE_PYTHONS"
    conda_create "$OVERLAPSE_PYTHONS/$release" "python=$release" || say "could not get Python $release; its tests will skip."
  done
}

# get_tool NAME: puts the program of that name on the PATH.
get_tool() {
  local folder=$CONDA_CACHE/$1
  PATH=$PATH:$folder/bin
  if command -v "$1" >/dev/null; then return; fi
  if [[ -z $(conda_tool) ]] || ! conda_create "$folder" "$1"; then
    say "could not get $1 from conda-forge. Put it on the PATH, or install micromamba."
    exit 1
  fi
}
