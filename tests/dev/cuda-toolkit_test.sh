#!/usr/bin/env bash
# Checks which toolkits ./dev accepts, against stand-ins for nvcc and nvidia-smi.
set -euo pipefail
# shellcheck source=packaging/conda-forge.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../packaging/conda-forge.sh"
# shellcheck source=packaging/cuda-toolkit.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../packaging/cuda-toolkit.sh"
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
mkdir "$folder/bin"
PATH=$folder/bin:$PATH
cat >"$folder/bin/nvcc" <<'END'
#!/bin/sh
if [ "$1" = --version ]; then echo "Cuda compilation tools, release $RELEASE, V$RELEASE.1"; exit; fi
case $RELEASE in 12.*) printf 'sm_50\nsm_60\nsm_61\n' ;; esac
printf 'sm_75\nsm_80\nsm_86\nsm_90\nsm_100\nsm_120\n'
END
cat >"$folder/bin/nvidia-smi" <<'END'
#!/bin/sh
[ -n "$DRIVER" ] || { echo "NVIDIA-SMI has failed"; exit 9; }
if [ $# = 0 ]; then echo "| NVIDIA-SMI 1.2  Driver Version: 1.2  CUDA Version: $DRIVER |"; else echo "$GPU"; fi
END
chmod +x "$folder/bin/"*

# expect TOOLKIT DRIVER GPU OBJECTION
expect() {
  local objection
  objection=$(RELEASE=$1 DRIVER=$2 GPU=$3 toolkit_objection "$folder")
  if [[ $objection != "$4" ]]; then
    echo "toolkit $1, driver $2, GPU $3: got '$objection', not '$4'"
    exit 1
  fi
}

expect 13.0 "" "" ""
expect 13.0 13.0 9.0 ""
expect 12.9 12.2 8.9 ""
expect 12.9 13.0 6.1 ""
expect 12.4 13.0 9.0 "it is CUDA 12.4, and 12.8 is the oldest that works"
expect 13.0 12.8 9.0 "it is CUDA 13.0, and the driver supports only CUDA 12"
expect 13.0 13.0 6.1 "CUDA 13.0 does not build for compute capability 6.1"
expect 12.8 13.0 11.0 "CUDA 12.8 does not build for compute capability 11.0"
