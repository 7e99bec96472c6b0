#!/bin/sh
# What every probe can use. The collector sets these first:
#   $root             where a container mounts the node's files, from GPUFORENSICS_SYSROOT
#   $since, $until    the window, in seconds since 1970
#   $job              the id, if any, that the job's processes have in the variable named by $job_variable
#   $running          set if the scheduler says that the job runs
#   $owner            the uid of the job's owner, if it is known
#   $ranks            the job's processes on this node, as words of the form PID:RANK; RANK may be empty
#   $outputs          with no scheduler, the files that they print to, as words of the form PID/fd/N
#   $allowed, $denied the allowlist of variables
# shellcheck disable=SC2154

proc=$root/proc
[ -d "$proc" ] || proc=/proc

# How a probe can end, besides with a status of its own.
nothing() { exit 79; }
restricted() { printf '\ngpuforensics-gap: %s\n' "$1"; exit 77; }
incomplete() { printf '\ngpuforensics-gap: %s\n' "$1"; exit 78; }

have() { command -v "$1" >/dev/null 2>&1; }
own_format() { echo "# gpuforensics $1 1"; }
say() { [ -z "$2" ] || printf '%s: %s\n' "$1" "$2"; }
boot_time() { sed -n 's/^btime //p' /proc/stat; }
# sysfs FILE...: a "path:line" for each line of each file, with the path as the node itself has it.
sysfs() { grep -H . "$@" 2>/dev/null | cut -c "$((${#root} + 1))-"; }

environment_of() { tr '\n\000' ' \n' <"$proc/$1/environ"; } 2>/dev/null
variable_of() { environment_of "$1" | sed -n "s/^$2=//p"; }
allowlisted() { grep -E "^($allowed)=" | grep -Ev "^[^=]*($denied)" | sort; }
job_pids() { for entry in $ranks; do echo "${entry%:*}"; done; }
job_is_here() { [ -n "$running" ] || [ -n "$ranks" ]; }

node_journalctl() { journalctl ${root:+"--root=$root"} -q --no-pager "$@"; }
has_journal_of() { have journalctl && node_journalctl -n 1 "$@" 2>/dev/null | grep -q .; }
has_kernel_journal() { has_journal_of -k; }
# About 25 MB of lines. With --since, journalctl's own -n would keep the oldest.
most_journal_lines=200000
journal() {
  node_journalctl -o short-iso-precise "$@" | tail -n "$most_journal_lines" |
    awk -v most="$most_journal_lines" '{ print } END { exit NR == most }' ||
    incomplete "only its newest $most_journal_lines lines were kept"
}

# The last 16 MiB of one of the node's files.
log_file() {
  [ -e "$root$1" ] || nothing
  [ -r "$root$1" ] || restricted "this user may not read $1"
  tail -c 16777216 "$root$1"
}
