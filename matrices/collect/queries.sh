#!/bin/sh
# What the collector asks a node in order to decide what to take. The answers are not stored. This text follows
# helpers.sh, and is followed by a call of one of its functions.
# shellcheck disable=SC2154

# Who this login is, whose GPUs the node has, and whether the login may open them.
describe_login() {
  echo "user $(id -u)"
  # A cgroup denies access to a device file. A container lacks the file, and still sees the PCI device.
  for device in "$root"/dev/nvidia[0-9]*; do
    if [ -r "$device" ]; then echo "gpu visible"; elif [ -e "$device" ]; then echo "gpu hidden"; fi
  done
  if [ -n "$KUBERNETES_SERVICE_HOST" ] || [ -e "$root/.dockerenv" ] || [ -e "$root/run/.containerenv" ]; then
    for device in "$root"/sys/bus/pci/drivers/nvidia/*:*; do [ -e "$device" ] && echo "gpu bound"; done
  fi
  [ ! -e "$root/proc/driver/nvidia" ] || echo "vendor nvidia"
  # By the bus, so that a GPU whose driver is not loaded counts. Class 03 is a display and 12 an accelerator.
  grep -lE '^0x(03|12)' "$root"/sys/bus/pci/devices/*/class 2>/dev/null | while read -r class; do
    read -r vendor <"${class%class}vendor"
    case $vendor in 0x10de) echo "vendor nvidia" ;; 0x1002) echo "vendor amd" ;; esac
  done
}

# find_programs NAME...: the path of each. One that is not in PATH may be in the job's own environment, as py-spy
# often is. That is searched only if the job is this user's, outside any container.
find_programs() {
  pid=$(job_pids | head -n 1)
  # shellcheck disable=SC3013,SC3067
  if [ -n "$pid" ] && [ -O "$proc/$pid/environ" ] && [ "$proc/$pid/root" -ef / ]; then
    job_path=$(variable_of "$pid" PATH):$(dirname "$(readlink "$proc/$pid/exe")")
  fi
  for name; do
    if path=$(command -v "$name"); then
      echo "login $name $path"
    elif [ -n "$job_path" ] && path=$(PATH=$job_path && command -v "$name"); then
      echo "job $name $path"
    fi
  done
}

# is_trusted UID PATH: whether only root and that user can change the program, or put another beside it.
is_trusted() {
  for item in "$2" "$(readlink -f "$2")"; do
    depth=0
    while [ -n "$item" ]; do
      # In a sticky folder such as /tmp, nobody can replace another's subfolder.
      if [ $depth -lt 2 ] || [ ! -k "$item" ]; then
        [ -z "$(find -H "$item" -prune \( -perm -020 -o -perm -002 \))" ] || return
      fi
      [ -n "$(find -H "$item" -prune \( -user 0 -o -user "$1" \))" ] || return
      item=${item%/*} depth=$((depth + 1))
    done
  done
}

# As root. vet_programs UID NAME=PATH...: which of a login's programs root finds itself, or may safely run.
vet_programs() {
  user=$1
  shift
  for entry; do
    if have "${entry%%=*}"; then
      echo "found ${entry%%=*}"
    elif is_trusted "$user" "${entry#*=}"; then
      echo "trusted ${entry%%=*}"
    fi
  done
}

launcher_names='(^|/)(torchrun|deepspeed|accelerate|mpirun|mpiexec|orterun|prterun)(\.[a-z]+)?$'
# These start the ranks on the other nodes, and pass their output on to mpirun.
relay_names='(^|/)(orted|prted|hydra_pmi_proxy)$'
launcher_modules='^(torch\.distributed\.(run|launch)|deepspeed\.launcher\.launch)$'
rank_variables='((LOCAL_|OMPI_COMM_WORLD_|PMIX?_|FLUX_TASK_)?RANK|PALS_RANKID|SLURM_PROCID|(OMPI_COMM_)?WORLD_SIZE|PMI_SIZE)'
job_variables='(MASTER_(ADDR|PORT)|TORCHELASTIC_RUN_ID|PMIX_NAMESPACE|SLURM_JOB_ID|PBS_JOBID|LSB_JOBID|HOSTNAME)'

# list_processes [VARIABLE]: every process, in lines that start with PID/. Only those that may be part of a job
# get their traits and their variables, which include VARIABLE.
list_processes() {
  cd "$proc" || exit
  echo "self $$"
  echo "uptime $(cat uptime)"
  {
    grep -H '' [0-9]*/stat
    grep -H '^Uid:' [0-9]*/status
    # The mode of each link says how the process has opened it. Its target is not touched.
    ls -lnq [0-9]*/fd/[012]
    for pid in $({
      grep -lE 'RANK(ID)?=' [0-9]*/environ
      grep -lE 'lib[nr]ccl|libtorch' [0-9]*/maps
      grep -lE 'torch|deepspeed|accelerate|mpi|orte|prte|hydra' [0-9]*/cmdline
    } | cut -d/ -f1 | sort -un); do
      environment_of "$pid" | grep -E "^($rank_variables|$job_variables${1:+|$1})=" | sed "s,^,$pid/variable:,"
      {
        grep -oE 'lib[nr]ccl|libtorch|/dev/shm/[nr]ccl-|python' "$pid/maps"
        cat "$pid"/task/*/comm | grep -oE '^(pt_nccl|pt_gloo|gloo_)'
        command=$(tr '\n\000' ' \n' <"$pid/cmdline" | head -n 4)
        echo "$command" | grep -qE "$launcher_names|$launcher_modules" && echo launcher
        echo "$command" | grep -qE "$relay_names" && echo relay
        echo "$command" | grep -q ipykernel && echo notebook
      } | sort -u | sed "s,^,$pid/trait:,"
    done
  } 2>/dev/null
  true
}

# describe_streams PID/fd/N...: what each descriptor is open on. Nothing is opened.
describe_streams() {
  echo "machine $(cat /proc/sys/kernel/random/boot_id)"
  echo "now $(date +%s)"
  for stream; do
    facts=$(stat -L -c '%f %d %i %s %Y %u' "$proc/$stream") || continue
    stat -f -c 'type %T' "$proc/$stream"
    echo "stream $stream $facts $(readlink "$proc/$stream" | tr '\n' ' ' | sed 's/ $//')"
  done 2>/dev/null
  true
}

# tee_file PID: the descriptor of the first file that tee was told to write. It may have inherited others.
tee_file() {
  tr '\n\000' ' \n' <"$proc/$1/cmdline" | tail -n +2 | while IFS= read -r name; do
    case $name in /*) named=$proc/$1/root$name ;; *) named=$proc/$1/cwd/$name ;; esac
    for link in "$proc/$1"/fd/*; do
      if [ "${link##*/}" -le 2 ] || [ ! -f "$link" ]; then continue; fi
      # shellcheck disable=SC3013
      case $(readlink "$link") in
        */"${name##*/}" | */"${name##*/} (deleted)" | */"${name##*/}"[.-]*) ;;
        *) [ "$link" -ef "$named" ] || continue ;;
      esac
      [ -n "$(find "$link" -prune -perm -200)" ] && echo "${link##*/}" && exit
    done
  done 2>/dev/null
  true
}

# open_stream PID/fd/N DEVICE INODE: opens the file as descriptor 3, unless the process has since put another there.
open_stream() {
  [ -f "$proc/$1" ] && exec 3<"$proc/$1" && [ "$(stat -L -c '%d %i' /dev/fd/3)" = "$2 $3" ]
}

# list_files PATTERN: the files that match, and those below folders that do.
list_files() {
  # With IFS empty, an unquoted variable is matched against names and nothing else is done to it.
  IFS=
  # shellcheck disable=SC2086
  set -- $1
  [ -e "$1" ] || return 0
  echo "machine $(cat /proc/sys/kernel/random/boot_id)"
  stat -f -c 'type %T' "$1"
  find -H "$@" -maxdepth 6 -type f ! -path '*
*' -exec stat -L -c 'file %d %i %s %Y %u %n' {} + 2>/dev/null || true
}
