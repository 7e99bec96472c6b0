#!/bin/sh
# The first text that a node's shell is sent. The collector then sets $preamble and calls `start` for each command.

# mark MARK STATUS: tells the collector that a command has ended.
mark() { printf '\n%s %s\n' "$1" "$2"; }

# sudo clears the environment, so every command sets these for itself.
# shellcheck disable=SC2016
settings='PATH=$PATH:/usr/sbin:/sbin:/usr/local/cuda/bin:/usr/local/nvidia/bin:/opt/rocm/bin:/opt/amazon/efa/bin
export PATH LC_ALL=C
root=$1
shift'

# start MARK SECONDS SUDO TEXT: runs TEXT in the background. SUDO is "sudo -n" or empty.
# The output passes through `cat`, so that killing `cat` cuts off a process that cannot be killed itself.
# `timeout`, where there is one, clears up after a command that was abandoned or lost its connection.
start() {
  limit=
  [ -z "$has_timeout" ] || limit="timeout -s KILL $2"
  # shellcheck disable=SC2086,SC2154
  { { $3 $limit sh -c "exec 2>&1; $settings
$preamble
$4" sh "${GPUFORENSICS_SYSROOT:-}"; mark "$1" $?; } & } </dev/null 2>/dev/null | cat 2>/dev/null &
  relay=$!
}

# abandon MARK: stops listening to the command that was started last.
abandon() { kill -9 "$relay"; wait "$relay"; mark "$1" 0; } 2>/dev/null

cd / || exit
has_timeout=$(timeout -s KILL 60 echo yes 2>/dev/null </dev/null)
