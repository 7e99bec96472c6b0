# What `collect` runs on each node, in this order. A site adds or replaces probes with `probe_files` in its
# configuration. docs/nodes.md describes the keys. Probes only read, unless their phase says otherwise.
# helpers.sh has the functions and variables that they use.

# The only variables that are recorded, as extended regular expressions over their names.
variables:
  allowed: >-
    (NCCL|TORCH|PYTORCH|TORCHELASTIC|CUDA|CUBLAS|CUDNN|NVIDIA|NVSHMEM|NVTE|GLOO|UCX|UCC|FI|OFI|OMPI_MCA|OMPI_COMM_WORLD|SHARP|XLA|RCCL|HSA|HIP|ROCR)_[A-Za-z0-9_]*|(LOCAL_|GROUP_|NODE_|PMIX_)?RANK|(LOCAL_)?WORLD_SIZE|MASTER_(ADDR|PORT)|OMP_NUM_THREADS|LD_(LIBRARY_PATH|PRELOAD)|PWD|XDG_CACHE_HOME|SLURM_(JOB_ID|PROCID|LOCALID|NTASKS|NNODES|RESTART_COUNT|GPUS_ON_NODE|STEP_GPUS)
  denied: TOKEN|SECRET|PASS|CREDENTIAL|AUTH|API_?KEY|ACCESS_KEY|PRIVATE

# Where a job's files lie when it says nothing, and the variables by which it says; {} is the value.
files:
  - /tmp/nccl_trace_rank_*
  # nccl_trace_rank_N in PyTorch 2.8, and comm_lib_trace_rank_N from 2.9.
  - ~/.cache/torch/*_trace_rank_*
  - {path: /tmp/torchelastic_*/*/attempt_*/*/error.json, unless: TORCHELASTIC_ERROR_FILE}
file_variables:
  NCCL_DEBUG_FILE: "{}"
  NCCL_TOPO_DUMP_FILE: "{}"
  NCCL_GRAPH_DUMP_FILE: "{}"
  TORCH_FR_DUMP_TEMP_FILE: "{}*"
  TORCH_NCCL_DEBUG_INFO_TEMP_FILE: "{}*"
  PET_LOG_DIR: "{}"
  TORCHELASTIC_ERROR_FILE: "{}/../../../attempt_*/*/error.json"
  XDG_CACHE_HOME: "{}/torch/*_trace_rank_*"

probes:
  # What dies with the job.
  - id: ranks
    what: the ranks' processes
    phase: live
    root: true
    twice: 5s
    one_file: true
    run: |
      [ -n "$ranks" ] || nothing
      own_format ranks
      say time "$(date +%s)"
      for entry in $ranks; do
        pid=${entry%:*} rank=${entry#*:}
        function=$(cat "$proc/$pid/wchan")
        awk -v start="process: $pid rank ${rank:--}" -v place="${function#0}" '
          $1 == "State:" { state = $2 }
          $1 == "voluntary_ctxt_switches:" { print start, "state", state, "in", (place ? place : "-"), "after", $2, "wakeups" }
        ' "$proc/$pid/status"
      done 2>/dev/null
      say last_output "$(for output in $outputs; do stat -L -c %Y "$proc/$output"; done 2>/dev/null | sort -n | tail -n 1)"

  - id: nccl_ras
    what: NCCL's RAS report
    phase: live
    root: true
    twice: 5s
    run: |
      job_is_here || nothing
      address=$(for pid in $(job_pids); do variable_of "$pid" NCCL_RAS_ADDR; done | head -n 1)
      address=${address:-localhost:28028}
      host=$(echo "${address%:*}" | tr -d '[]') port=${address##*:}
      # All of one user's jobs share the port, and the kernel picks which one answers. Of another user's, the first
      # to start has it. A job with a network of its own is not behind this node's port at all.
      held=$(for pid in $(job_pids); do ls -l "$proc/$pid/fd"; done 2>/dev/null)
      cat "$proc"/self/net/tcp "$proc"/self/net/tcp6 2>/dev/null |
        awk -v port=":$(printf %04X "$port")\$" '$2 ~ port && $4 == "0A" { print $8, $10 }' |
        while read -r user socket; do
          case $held in
            '') [ "${owner:-$user}" = "$user" ] || exit 1 ;;
            *"socket:[$socket]"*) ;;
            *) exit 1 ;;
          esac
        done || { echo "another job listens on port $port; give each job its own NCCL_RAS_ADDR"; exit 1; }
      if have ncclras; then
        ncclras -v -h "$host" -p "$port" 2>/dev/null || nothing
      elif have nc; then
        echo 'verbose status' | nc "$host" "$port" 2>/dev/null || nothing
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
      [ -n "$ranks" ] || nothing
      own_format stacks
      for entry in $ranks; do
        echo "process: ${entry%:*} ${entry#*:}"
        # Its first lines are the process's command, which may hold a secret.
        if dump=$(py-spy dump --nonblocking --pid "${entry%:*}" 2>&1); then
          printf '%s\n' "$dump" | sed -n '/^Thread /,$p'
          read_one=1
        else
          complaint=$(printf '%s\n' "$dump" | head -n 1)
          echo "$complaint"
        fi
      done
      [ -z "$read_one" ] || exit 0
      case $complaint in
        *[Pp]ermission* | *'not permitted'*) restricted "py-spy may not read the job's processes" ;;
        *'find python'* | *'find a python'*) grep -q python "$proc/${entry%:*}/maps" || nothing ;;
      esac
      false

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
      cat "$proc/$pid/limits"
      df -k "$proc/$pid/root/dev/shm" 2>/dev/null || true

  - id: job_libraries
    what: the libraries that the job has loaded
    phase: live
    root: true
    run: |
      pid=$(job_pids | head -n 1)
      [ -n "$pid" ] || nothing
      own_format versions
      sed -nE 's,^[^/]*(/.*/lib(nccl|rccl|cudart|torch_cpu)[^/]*\.so[^/]*)$,\1,p' "$proc/$pid/maps" | sort -u |
        while read -r library; do
          echo "# $library"
          file=$proc/$pid/root$library
          case $library in
            */libnccl.so*)
              say nccl "$(grep -aoE -m 1 'NCCL version [0-9]+\.[0-9]+\.[0-9]+' "$file" | sed -n '1s/.* //p')" ;;
            */librccl.so*)
              say nccl "$(grep -aoE -m 1 'RCCL version (: )?[0-9]+\.[0-9]+\.[0-9]+' "$file" | sed -n '1s/.* //p')" ;;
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
    gpu: nvidia
    optional: true
    twice: 5s
    one_file: true
    run: |
      job_is_here || nothing
      own_format utilisation
      nvidia-smi --query-gpu=index,pci.bus_id,utilization.gpu,power.draw --format=csv,noheader,nounits

  - id: amd_utilisation
    what: the GPUs' utilisation
    phase: live
    gpu: amd
    twice: 5s
    one_file: true
    # In the order of KFD's nodes, which is the order in which a job sees the GPUs.
    run: |
      cd "$root/sys/class/kfd/kfd/topology/nodes" 2>/dev/null || nothing
      job_is_here || nothing
      own_format utilisation
      index=0
      for node in $(printf '%s\n' * | sort -n); do
        grep -q '^simd_count [1-9]' "$node/properties" || continue
        device=$root/sys/class/drm/renderD$(sed -n 's/^drm_render_minor //p' "$node/properties")/device
        busy=$(cat "$device/gpu_busy_percent") && echo "$index, $(sed -n 's/^PCI_SLOT_NAME=//p' "$device/uevent"), $busy"
        index=$((index + 1))
      done 2>/dev/null

  - id: trigger_dump
    what: the request for Flight Recorder's dumps
    phase: trigger_dump
    root: true
    run: |
      for entry in $ranks; do
        pid=${entry%:*}
        stem=$(variable_of "$pid" TORCH_NCCL_DEBUG_INFO_PIPE_FILE)
        case $stem in '') continue ;; /*) stem=$proc/$pid/root$stem ;; *) stem=$proc/$pid/cwd/$stem ;; esac
        pipe=$stem${entry#*:}.pipe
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
        for item in fw_ver hca_type board_id device/uevent device/numa_node; do sysfs "$device/$item"; done
        sysfs "$device"/hw_counters/*
        for port in "$device"/ports/*; do
          sysfs "$port/state" "$port/phys_state" "$port/rate" "$port/link_layer" "$port/gid_attrs/ndevs/0" \
            "$port"/counters/* "$port"/hw_counters/*
        done
      done

  - id: slingshot_sysfs
    what: the Slingshot adapters' state and counters
    twice: 2s
    # An adapter has over a thousand counters. These are the ones of its link and of lost packets.
    run: |
      set -- "$root"/sys/class/cxi/cxi*/device
      [ -e "$1" ] || nothing
      for device; do
        sysfs "$device/uevent" "$device/port/link" "$device/properties/link" "$device/properties/speed" \
          "$device"/properties/pcie_*corr_err "$device"/net/*/operstate "$device/uc/qspi_blob_version" \
          "$device"/link_restarts/time_* "$device"/telemetry/hni_pcs_*_cw "$device"/telemetry/hni_llr_*_replay_event \
          "$device"/telemetry/pct_*_timeouts
      done

  - id: kernel_log
    what: the kernel log
    file: kernel.log
    root: true
    run: |
      if has_kernel_journal; then
        journal -k -n "$most_journal_lines"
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
        set -- _TRANSPORT=kernel --since "@$since" --until "@$(boot_time)"
        has_journal_of "$@" || restricted "the node has rebooted, and its journal holds nothing from before"
        journal "$@"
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
      has_journal_of --system || restricted "this user may not read the system journal"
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
        if [ -d "$root/sys/module/amdgpu" ] && [ ! -e "$root/proc/driver/nvidia" ]; then
          # The driver that comes with the kernel has no version of its own.
          say amdgpu "$(cat "$root/sys/module/amdgpu/version" || uname -r)"
          rocm=$root${ROCM_PATH:-/opt/rocm}
          say rocm "$(number <"$rocm/.info/version" | cut -d- -f1)"
          say rccl_installed "$(awk '$1 == "#define" && $2 ~ /^NCCL_(MAJOR|MINOR|PATCH)$/ { print $3 }' \
            "$rocm/include/rccl/rccl.h" | paste -sd .)"
        fi
        have fi_info && say libfabric "$(fi_info --version | grep libfabric: | number)"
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
    run: |
      # This process is in the /proc of its own container.
      proc=/proc
      environment_of $$ | allowlisted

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
  - id: amdgpu_sysfs
    what: the AMD GPUs' identities and error counters
    gpu: amd
    # Not xgmi_error, which reading clears. Beside NVIDIA's GPUs, an AMD one only drives a screen.
    run: |
      set -- "$root"/sys/bus/pci/drivers/amdgpu/*:*
      if [ ! -e "$1" ] || [ -e "$root/proc/driver/nvidia" ]; then nothing; fi
      for device; do
        for item in device product_name product_number serial_number unique_id vbios_version pcie_replay_count \
          current_compute_partition xgmi_physical_id ras/gpu_vram_bad_pages; do
          sysfs "$device/$item"
        done
        sysfs "$device"/ras/*_err_count "$device"/hwmon/hwmon*/temp[23]_input
      done

  - id: amd_smi
    what: amd-smi's report
    needs: [amd-smi, rocm-smi]
    gpu: amd
    # Reading the XGMI error status would clear it, so the links' errors come from the blocks' counters. In a
    # virtual machine amd-smi refuses a whole command for one flag that only the host may use.
    run: |
      if have amd-smi; then
        amd-smi version
        amd-smi static --asic --bus --board --vbios --driver || exit
        amd-smi static --limit
        amd-smi metric --usage --power --clock --temperature --pcie --ecc --ecc-blocks ||
          amd-smi metric --usage --power --clock --temperature
        amd-smi bad-pages
        amd-smi xgmi || true
      else
        rocm-smi --showbus --showproductname --showserial --showvbios --showtemp --showuse --showpower \
          --showmaxpower --showreplaycount --showpagesinfo --showrasinfo all
      fi

  - id: nvidia_smi
    what: nvidia-smi's query
    file: nvidia-smi.xml
    needs: nvidia-smi
    gpu: nvidia
    run: nvidia-smi -q -x

  - id: nvidia_topology
    what: the GPU topology
    needs: nvidia-smi
    gpu: nvidia
    optional: true
    run: nvidia-smi topo -m

  - id: nvlink_status
    what: the NVLinks' state
    needs: nvidia-smi
    gpu: nvidia
    optional: true
    run: nvidia-smi nvlink -s

  - id: nvlink_errors
    what: the NVLinks' error counters
    needs: nvidia-smi
    gpu: nvidia
    optional: true
    run: nvidia-smi nvlink -e

  # What a vendor asks for before it replaces a part.
  - id: chassis
    what: the chassis's serial number
    phase: hardware
    root: true
    run: |
      cd "$root/sys/class/dmi/id" 2>/dev/null || nothing
      own_format chassis
      for item in sys_vendor product_name bios_version product_serial chassis_serial board_serial; do
        say "$item" "$(grep -viE 'not specified|default string|to be filled' "$item" 2>/dev/null)"
      done
      [ -r product_serial ] || [ ! -e product_serial ] || restricted "only root may read the serial numbers"

  - id: bmc_events
    what: the BMC's event log
    phase: hardware
    needs: ipmitool
    root: true
    timeout: 90s
    # The interface "open" is the kernel's own, so no BMC is asked over a network. A BMC's clock is often wrong.
    run: |
      if ! clock=$(ipmitool -I open sel time get 2>&1); then
        case $clock in
          *'Could not open device'*)
            [ "$(id -u)" = 0 ] || restricted "only root may ask the BMC"
            restricted "the node has no device for its BMC, as in a virtual machine or without the ipmi_devintf module" ;;
        esac
      fi
      echo "The BMC's clock read $clock at $(date -u +%FT%TZ)."
      ipmitool -I open sel elist last 1000

  - id: nvidia_bug_report
    what: NVIDIA's bug report
    file: nvidia-bug-report.log.gz
    phase: vendor
    needs: nvidia-bug-report.sh
    gpu: nvidia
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
