# shellcheck shell=bash
# How ./dev finds a CUDA toolkit that suits this machine, or gets one.

# The last release that builds for the GTX 900 and 10 series. It runs on any driver from 525 on.
CONDA_CUDA=12.9
CONDA_PREFIX_DIR=$CONDA_CACHE/cuda-$CONDA_CUDA

# These two print nothing where there is no driver.
driver_cuda_major() { { nvidia-smi 2>/dev/null || true; } | sed -n 's/.*CUDA Version: *\([0-9]*\)\..*/\1/p'; }
compute_capabilities() {
  { nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null || true; } | sed -n '/^[0-9]*\.[0-9]$/p'
}

# Prints why the toolkit in $1 does not suit, or nothing if it does.
toolkit_objection() {
  local nvcc=$1/bin/nvcc release driver capability
  release=$({ "$nvcc" --version 2>/dev/null || true; } | sed -n 's/.*release \([0-9]*\.[0-9]*\).*/\1/p')
  if [[ -z $release ]]; then
    echo "it has no working nvcc"
    return
  fi
  if ((${release%.*} * 100 + ${release#*.} < 1208)); then
    echo "it is CUDA $release, and 12.8 is the oldest that works"
    return
  fi
  driver=$(driver_cuda_major)
  if [[ -n $driver ]] && ((${release%.*} > driver)); then
    echo "it is CUDA $release, and the driver supports only CUDA $driver"
    return
  fi
  for capability in $(compute_capabilities); do
    # Code for sm_XY runs on every X.Z with Z at least Y.
    if ! grep -qx "sm_${capability%.*}[0-${capability#*.}]" <<<"$("$nvcc" --list-gpu-code)"; then
      echo "CUDA $release does not build for compute capability $capability"
      return
    fi
  done
}

has_cupti() { compgen -G "$1/include/cupti.h" >/dev/null || compgen -G "$1/*/*/include/cupti.h" >/dev/null; }

installed_toolkits() {
  local nvcc folder
  if nvcc=$(command -v nvcc); then dirname "$(dirname "$(readlink -f "$nvcc")")"; fi
  for folder in "${CUDA_HOME:-}" "${CUDA_PATH:-}" /usr/local/cuda /usr/local/cuda-* /opt/cuda "$CONDA_PREFIX_DIR"; do
    if [[ -x $folder/bin/nvcc ]]; then readlink -f "$folder"; fi
  done
}

get_toolkit_from_conda() {
  local driver
  driver=$(driver_cuda_major)
  if [[ -n $driver ]] && ((driver < ${CONDA_CUDA%.*})); then
    say "the NVIDIA driver supports only CUDA $driver. Update it to 525 or later."
    return 1
  fi
  if [[ ! -x $CONDA_PREFIX_DIR/bin/nvcc ]]; then
    if [[ -z $(conda_tool) ]]; then
      say "found no suitable CUDA toolkit, and neither micromamba nor conda to get one with."
      return 1
    fi
    say "getting CUDA $CONDA_CUDA from conda-forge, under NVIDIA's licence, into $CONDA_PREFIX_DIR"
    conda_create "$CONDA_PREFIX_DIR" "cuda-version=$CONDA_CUDA" cuda-nvcc-impl cuda-cudart-static cuda-cupti-dev \
      cuda-nvtx-dev || return 1
  fi
  [[ -z $(toolkit_objection "$CONDA_PREFIX_DIR") ]]
}

# Prints the folder of the toolkit to use, or nothing if there is none.
pick_toolkit() {
  local folder objection without_cupti=
  if [[ -n ${CUDAToolkit_ROOT:-} ]]; then
    objection=$(toolkit_objection "$CUDAToolkit_ROOT")
    if [[ -n $objection ]]; then
      say "CUDAToolkit_ROOT is $CUDAToolkit_ROOT, but $objection."
      exit 1
    fi
    echo "$CUDAToolkit_ROOT"
    return
  fi
  while read -r folder; do
    if [[ -z $folder ]]; then continue; fi
    objection=$(toolkit_objection "$folder")
    if [[ -n $objection ]]; then
      say "passing over $folder: $objection."
    elif has_cupti "$folder"; then
      echo "$folder"
      return
    else
      say "$folder has no CUPTI, without which runs have no timeline."
      without_cupti=${without_cupti:-$folder}
    fi
  done <<<"$(installed_toolkits | awk '!seen[$0]++')"
  if get_toolkit_from_conda; then echo "$CONDA_PREFIX_DIR"; else echo "$without_cupti"; fi
}
