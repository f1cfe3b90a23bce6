# shellcheck shell=bash disable=SC2034
# Where the cluster's programs and state are. Sourced by the scripts beside it.

cluster=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
root=${cluster%/e2e/cluster}
state=$root/e2e/target/cluster
tools=${KGRES_E2E_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/kgres-e2e}
tools_path=$tools/conda/bin:$tools/debian/usr/bin:$tools/debian/usr/sbin
nvml_include=$tools/conda/targets/$(uname -m | sed s/aarch64/sbsa/)-linux/include

fail() {
  echo "e2e: $*" >&2
  exit 1
}
