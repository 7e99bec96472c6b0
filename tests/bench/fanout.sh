#!/usr/bin/env bash
# Times a live collection from 256 stand-in hosts, first all healthy and then with ten of them hung.
#   fanout.sh [BINARY [HOSTS [ARGUMENT...]]]
# It fails if the hung hosts cost more than one host timeout.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
binary=$(realpath "${1:-$root/build/gpuforensics}")
hosts=${2:-256}
host_timeout=120
CLUSTER=$(mktemp -d)
trap 'rm -rf "$CLUSTER"' EXIT
export CLUSTER PATH=$root/tests/support/stand-ins:$PATH

collect() {
  /usr/bin/time -f "$1: %e s, %M KiB at most" -o "$CLUSTER/time" "$binary" collect --config /dev/null --via ssh \
    --nodes "n[1-$hosts]" --host-timeout "$host_timeout" --skip-probes nccl_ras --force \
    -o "$CLUSTER/bundle.tar.zst" "${@:2}" | grep '^Reached'
  cat "$CLUSTER/time"
}

SECONDS=0
collect healthy "${@:3}"
healthy=$SECONDS

# Half never answer, and half freeze after the login.
for n in {1..10}; do
  node=$CLUSTER/nodes/n$((n * hosts / 10))
  mkdir -p "$node/bin"
  if ((n % 2)); then
    echo 'exec sleep 600' >"$node/login"
  else
    echo 'export SHELL_PID=$$' >"$node/login"
    # shellcheck disable=SC2016
    printf '#!/bin/sh\nkill -STOP "$SHELL_PID"; exec sleep 600\n' | install /dev/stdin "$node/bin/dmesg"
  fi
done
SECONDS=0
collect 'ten hung' "${@:3}"
((SECONDS <= healthy + host_timeout))
