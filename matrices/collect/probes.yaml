# What `collect` runs on each node, in this order. A site adds or replaces probes with `probe_files` in its
# configuration. docs/nodes.md describes the keys. Probes only read, unless their phase says otherwise.

# POSIX shell that every probe can use. It also has $job (the id, if any, that the job's processes have in the
# variable named by $job_variable), $running (set if the scheduler says so),
# $since and $until (seconds since 1970), $allowed and $denied (see `variables`), and
# $root (where a container mounts the node's files, from GPUFORENSICS_SYSROOT).
helpers: |
  have() { command -v "$1" >/dev/null 2>&1; }
  nothing() { exit 79; }
  restricted() { printf '\ngpuforensics-restricted: %s\n' "$1"; exit 77; }
  own_format() { echo "# gpuforensics $1 1"; }
  say() { [ -z "$2" ] || printf '%s: %s\n' "$1" "$2"; }
  environment_of() { tr '\n\000' ' \n' <"/proc/$1/environ"; } 2>/dev/null
  allowlisted() { grep -E "^($allowed)=" | grep -Ev "^[^=]*($denied)" | sort; }
  variable_of() { environment_of "$1" | sed -n "s/^$2=//p"; }
  boot_time() { sed -n 's/^btime //p' /proc/stat; }
  has_kernel_journal() { have journalctl && journalctl -q -k -n 1 2>/dev/null | grep -q .; }
  journal() { journalctl -q --no-pager -o short-iso-precise -n 200000 "$@"; }
  log_file() {
    [ -e "$root$1" ] || nothing
    [ -r "$root$1" ] || restricted "this user may not read $1"
    tail -c 16777216 "$root$1"
  }
  # The first process of each rank: its later ones are data loaders.
  job_pids() {
    for pid in $({ grep -l RANK= /proc/[0-9]*/environ; grep -l libnccl /proc/[0-9]*/maps; } 2>/dev/null |
      cut -d/ -f3 | sort -un); do
      environment_of "$pid" | awk -F= -v pid="$pid" -v job="$job" -v name="$job_variable" '{ v[$1] = $2 } END {
        ours = job == "" || v[name] == job
        rank = v["RANK"] != "" ? v["RANK"] : v["OMPI_COMM_WORLD_RANK"] != "" ? v["OMPI_COMM_WORLD_RANK"] : v["PMIX_RANK"]
        if (NR && ours) print pid, (rank != "" ? rank : "task" v["SLURM_PROCID"]) }'
    done | awk '!seen[$2]++ { print $1 }' | head -n 32
  }
  job_is_here() { [ -n "$running" ] || [ -n "$(job_pids)" ]; }

# The only variables that are recorded, as extended regular expressions over their names.
variables:
  allowed: >-
    (NCCL|TORCH|PYTORCH|TORCHELASTIC|CUDA|CUBLAS|CUDNN|NVIDIA|NVSHMEM|NVTE|GLOO|UCX|UCC|FI|OFI|OMPI_MCA|OMPI_COMM_WORLD|SHARP|XLA)_[A-Za-z0-9_]*|(LOCAL_|GROUP_|NODE_|PMIX_)?RANK|(LOCAL_)?WORLD_SIZE|MASTER_(ADDR|PORT)|OMP_NUM_THREADS|LD_(LIBRARY_PATH|PRELOAD)|PWD|SLURM_(JOB_ID|PROCID|LOCALID|NTASKS|NNODES|RESTART_COUNT|GPUS_ON_NODE|STEP_GPUS)
  denied: TOKEN|SECRET|PASS|CREDENTIAL|AUTH|API_?KEY|ACCESS_KEY|PRIVATE

# Where a job's files lie when it says nothing, and the variables by which it says; {} is the value.
files:
  - /tmp/nccl_trace_rank_*
  - ~/.cache/torch/comm_lib_trace_rank_*
  - /tmp/torchelastic_*/*/attempt_*/*/error.json
file_variables:
  NCCL_DEBUG_FILE: "{}"
  NCCL_TOPO_DUMP_FILE: "{}"
  NCCL_GRAPH_DUMP_FILE: "{}"
  TORCH_FR_DUMP_TEMP_FILE: "{}*"
  TORCH_NCCL_DEBUG_INFO_TEMP_FILE: "{}*"
  PET_LOG_DIR: "{}"

probes:
  # What dies with the job.
  - id: nccl_ras
    what: NCCL's RAS report
    phase: live
    twice: 5s
    run: |
      job_is_here || nothing
      address=$(for pid in $(job_pids); do variable_of "$pid" NCCL_RAS_ADDR; done | head -n 1)
      address=${address:-localhost:28028}
      if have ncclras; then
        ncclras -v -h "${address%:*}" -p "${address##*:}" 2>/dev/null || nothing
      elif have nc; then
        echo 'verbose status' | nc "${address%:*}" "${address##*:}" 2>/dev/null || nothing
      else
        nothing
      fi

  - id: stacks
    what: the Python stacks
    phase: live
    needs: py-spy
    optional: true
    root: true
    twice: 5s
    one_file: true
    run: |
      pids=$(job_pids)
      [ -n "$pids" ] || nothing
      own_format stacks
      for pid in $pids; do
        echo "process: $pid $(variable_of "$pid" RANK)"
        py-spy dump --nonblocking --pid "$pid" && read_one=1
      done
      [ -n "$read_one" ] || restricted "py-spy may not read the job's processes"

  - id: job_environment
    what: the job's variables
    phase: live
    root: true
    run: |
      pids=$(job_pids)
      job_is_here || nothing
      [ -n "$pids" ] || restricted "no rank of the job could be seen there, as only its owner and root can"
      for pid in $pids; do
        environment_of "$pid" | allowlisted
        echo
      done

  - id: job_limits
    what: the job's resource limits
    phase: live
    root: true
    run: |
      pid=$(job_pids | head -n 1)
      [ -n "$pid" ] || nothing
      cat "/proc/$pid/limits"
      df -k "/proc/$pid/root/dev/shm" 2>/dev/null || true

  - id: job_libraries
    what: the libraries that the job has loaded
    phase: live
    root: true
    run: |
      pid=$(job_pids | head -n 1)
      [ -n "$pid" ] || nothing
      own_format versions
      sed -nE 's,^[^/]*(/.*/lib(nccl|cudart|torch_cpu)[^/]*\.so[^/]*)$,\1,p' "/proc/$pid/maps" | sort -u |
        while read -r library; do
          echo "# $library"
          file=/proc/$pid/root$library
          case $library in
            */libnccl.so*)
              say nccl "$(grep -aoE -m 1 'NCCL version [0-9]+\.[0-9]+\.[0-9]+' "$file" | sed -n '1s/.* //p')" ;;
            */libcudart.so.*.*) say cuda "${library##*.so.}" ;;
            */libtorch_cpu.so)
              say torch "$(sed -n "s/^__version__ = '\(.*\)'/\1/p" "${file%/lib/*}/version.py")" ;;
          esac
        done 2>/dev/null
      for name in APPTAINER_CONTAINER SINGULARITY_CONTAINER SLURM_CONTAINER 'SLURM_SPANK_.*container_image'; do
        say image "$(variable_of "$pid" "$name")"
      done | head -n 1

  - id: utilisation
    what: the GPUs' utilisation
    phase: live
    needs: nvidia-smi
    optional: true
    twice: 5s
    one_file: true
    run: |
      job_is_here || nothing
      own_format utilisation
      nvidia-smi --query-gpu=index,pci.bus_id,utilization.gpu,power.draw --format=csv,noheader,nounits

  - id: trigger_dump
    what: the request for Flight Recorder's dumps
    phase: trigger_dump
    root: true
    run: |
      for pid in $(job_pids); do
        stem=$(variable_of "$pid" TORCH_NCCL_DEBUG_INFO_PIPE_FILE)
        case $stem in '') continue ;; /*) stem=/proc/$pid/root$stem ;; *) stem=/proc/$pid/cwd/$stem ;; esac
        rank=$(variable_of "$pid" RANK)
        pipe=$stem${rank:-$(variable_of "$pid" SLURM_PROCID)}.pipe
        # Opened for reading too, so that a rank that has stopped listening blocks nothing.
        [ -p "$pipe" ] && echo 1 1<>"$pipe" && asked=1 && echo "Asked process $pid for its dump."
      done
      [ -n "$asked" ] || { echo "no rank here listens on TORCH_NCCL_DEBUG_INFO_PIPE_FILE"; exit 1; }
      sleep 3

  # The node.
  - id: infiniband_sysfs
    what: the RDMA ports' state and counters
    twice: 2s
    run: |
      set -- "$root"/sys/class/infiniband/*
      [ -e "$1" ] || nothing
      for device; do
        for item in fw_ver hca_type board_id device/uevent device/numa_node; do grep -H . "$device/$item"; done
        for port in "$device"/ports/*; do
          grep -H . "$port/state" "$port/phys_state" "$port/rate" "$port/link_layer" "$port/gid_attrs/ndevs/0" \
            "$port"/counters/* "$port"/hw_counters/*
        done
      done 2>/dev/null | cut -c "$((${#root} + 1))-"

  - id: kernel_log
    what: the kernel log
    file: kernel.log
    root: true
    run: |
      if has_kernel_journal; then
        journal -k
      elif dmesg 2>/dev/null | grep -q .; then
        dmesg
      elif [ -r "$root/var/log/kern.log" ]; then
        log_file /var/log/kern.log
      else
        restricted "this user may not read the kernel's messages"
      fi

  - id: kernel_log_previous
    what: the kernel log from before the reboot
    file: kernel-previous-boot.log
    root: true
    run: |
      [ "$(boot_time)" -gt "$((since + 300))" ] || nothing
      if has_kernel_journal; then
        journal _TRANSPORT=kernel --since "@$since" --until "@$(boot_time)" | grep . ||
          restricted "the node has rebooted, and its journal holds nothing from before"
      elif [ -r "$root/var/log/kern.log" ]; then
        log_file /var/log/kern.log
      else
        restricted "the node has rebooted, and this user can read no log from before"
      fi

  - id: journal
    what: the journal of the GPU, fabric and scheduler services
    file: journal.log
    needs: journalctl
    optional: true
    root: true
    run: |
      [ -d "$root/run/log/journal" ] || ls "$root"/var/log/journal/* >/dev/null 2>&1 || nothing
      journalctl -q --system -n 1 2>/dev/null | grep -q . || restricted "this user may not read the system journal"
      journal --since "@$since" --until "@$until" -u 'nvidia*' -u 'dcgm*' -u 'slurmd*' -u 'kubelet*' \
        -u 'containerd*' -u 'opensm*' -u 'openibd*' -u 'rdma*' -u 'chrony*' -u 'systemd-oomd*' -u 'systemd-logind*'

  - id: fabric_manager_log
    what: Fabric Manager's log
    file: fabricmanager.log
    root: true
    run: log_file /var/log/fabricmanager.log

  - id: imex_log
    what: IMEX's log
    file: nvidia-imex.log
    root: true
    run: log_file /var/log/nvidia-imex.log

  - id: clock
    what: the clock
    run: |
      own_format clock
      say zone "$(readlink "$root/etc/localtime" | sed -n 's,.*zoneinfo/,,p')"
      say utc_offset "$(date +%z)"
      say boot_id "$(cat /proc/sys/kernel/random/boot_id)"
      read -r uptime _ </proc/uptime
      say time "$(date +%s.%N)"
      say uptime "$uptime"

  - id: chrony
    what: chrony's state
    needs: chronyc
    optional: true
    run: chronyc -n tracking

  - id: versions
    what: the software versions
    run: |
      number() { grep -oE '[0-9]+(\.[0-9]+)+(-[0-9][0-9.]*)?' | head -n 1; }
      own_format versions
      {
        say kernel "$(uname -r)"
        say architecture "$(uname -m)"
        say os "$(sed -n 's/^PRETTY_NAME="\(.*\)"/\1/p' "$root/etc/os-release")"
        say driver "$(head -n 1 "$root/proc/driver/nvidia/version" | number)"
        have nv-fabricmanager && say fabric_manager "$(nv-fabricmanager --version | number)"
        have nvcc && say cuda_toolkit "$(nvcc --version | grep release | number)"
        have ofed_info && say rdma "$(ofed_info -s | number)"
        have ofed_info || say rdma "$({ dpkg-query -W -f '${Version}' libibverbs1 || rpm -q libibverbs; } | number)"
        have nvidia-imex && say imex "$(nvidia-imex --version | number)"
        have dcgmi && say dcgm "$(dcgmi --version | number)"
        have nvidia-ctk && say container_toolkit "$(nvidia-ctk --version | number)"
        say efa "$(grep 'EFA installer version' "$root/opt/amazon/efa_installed_packages" | tail -n 1 | number)"
        have slurmd && say scheduler "$(slurmd -V)"
        have kubelet && say kubelet "$(kubelet --version | number)"
        for name in nvidia-ml:nvml nccl:nccl_installed; do
          library=$(ldconfig -p | sed -n "s,.*lib${name%:*}\.so\.[0-9].* => ,,p" | head -n 1)
          [ -z "$library" ] || say "${name#*:}" "$(readlink -f "$library" | sed 's/.*\.so\.//' | number)"
        done
      } 2>/dev/null

  - id: login_environment
    what: the login's variables
    run: environment_of $$ | allowlisted

  - id: login_limits
    what: the login's resource limits and /dev/shm
    run: cat /proc/self/limits; df -k /dev/shm

  - id: interfaces
    what: the network interfaces
    needs: ip
    run: ip -j address 2>/dev/null || ip address

  - id: numa
    what: the NUMA layout
    run: |
      cd "$root/sys/devices/system/node" 2>/dev/null || nothing
      grep -H . node*/cpulist node*/distance
      grep -h MemTotal node*/meminfo

  - id: ibstat
    what: ibstat's report
    needs: ibstat
    optional: true
    run: ibstat

  - id: ibdev2netdev
    what: the RDMA devices' interfaces
    needs: ibdev2netdev
    optional: true
    run: ibdev2netdev

  - id: lspci
    what: the PCIe devices and their links
    needs: lspci
    root: true
    run: |
      lspci -D -nn -vv 2>/dev/null
      [ "$(id -u)" = 0 ] || restricted "only root sees the PCIe links' state and ACS"

  # The GPUs' tools come last, since a sick GPU can hang them.
  - id: amd_smi
    what: amd-smi's report
    needs: amd-smi
    optional: true
    # Reading the XGMI error status would clear it, so the links' errors come from --ecc-blocks.
    run: |
      amd-smi static --asic --bus --board --limit
      amd-smi metric --usage --power --clock --temperature --pcie --ecc --ecc-blocks
      amd-smi bad-pages
      amd-smi xgmi || true

  - id: nvidia_smi
    what: nvidia-smi's query
    file: nvidia-smi.xml
    needs: nvidia-smi
    run: nvidia-smi -q -x

  - id: nvidia_topology
    what: the GPU topology
    needs: nvidia-smi
    optional: true
    run: nvidia-smi topo -m

  - id: nvlink_status
    what: the NVLinks' state
    needs: nvidia-smi
    optional: true
    run: nvidia-smi nvlink -s

  - id: nvlink_errors
    what: the NVLinks' error counters
    needs: nvidia-smi
    optional: true
    run: nvidia-smi nvlink -e

  - id: nvidia_bug_report
    what: NVIDIA's bug report
    file: nvidia-bug-report.log.gz
    phase: vendor
    needs: nvidia-bug-report.sh
    root: true
    timeout: 10m
    run: |
      folder=$(mktemp -d) && cd "$folder" || exit
      trap 'rm -rf "$folder"' EXIT
      nvidia-bug-report.sh >output 2>&1
      if [ -s nvidia-bug-report.log.gz ]; then
        cat nvidia-bug-report.log.gz
      elif [ "$(id -u)" != 0 ]; then
        restricted "nvidia-bug-report.sh needs root"
      else
        tail -n 5 output; exit 1
      fi
