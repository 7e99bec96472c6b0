# The steps of each repair, cheapest first. gpuforensics-rules(5) lists the fields. A command is shown only if every
# {field} outside [brackets] is known. What needs a product's tool is a snippet, which that product's folder defines.
remedies:
  drain:
    - &node_of_pod
      kind: investigate
      needs: pod
      summary: "{pod} may be the name of a pod. Find the node that it ran on: the steps here are about that node."
      command: "{find_node_of_pod}"
    - {kind: drain, needs: exclude, summary: Keep new jobs off the node., command: "{drain_nodes}"}
  drain_slow_node:
    - *node_of_pod
    - kind: drain
      needs: exclude
      summary: >-
        Keep new jobs off the node. The job still runs, but every rank at its slowest GPU's or link's pace:
        stopping it costs the work since the last checkpoint, so stop it just after the next one.
      command: "{drain_nodes}"
  resubmit_elsewhere:
    - {kind: resubmit, needs: exclude, summary: "Resubmit the job without that node[, {how_to_exclude}].", command: "{resubmit_without_nodes}"}
  # These two take the place of every step that resubmits.
  completed_later:
    - {kind: wait, summary: "The job needs no new run: attempt {last_attempt} completed."}
  running_again:
    - {kind: wait, summary: "The job needs no new run: attempt {last_attempt} was running when its logs end."}
  # These two take the place of a node's repair where the verdict has no proof against the node.
  unproven:
    - kind: investigate
      summary: Only the job's own output shows this, and a job can print anything. Collect the node's own evidence before taking it out.
      command: "{collect_from_nodes}"
  denied:
    - kind: investigate
      summary: The node's kernel log should show this fault, and does not. Look at the node as it is now before taking it out.
      command: gpuforensics triage --nodes {suspect_hosts}
  undecided:
    - {kind: wait, summary: Drain nothing on this evidence.}
    - {kind: investigate, summary: Read the lines that set one rank or host apart., command: "{read_logs} --odd"}

  # A GPU's repairs where its vendor is unknown. Each vendor's folder has its own versions.
  reset:
    - {kind: reset, summary: "Once nothing runs on it, reset the GPU or reboot the node. If the fault returns, replace the GPU."}
  power_cycle:
    - kind: power_cycle
      summary: "Power-cycle the node from its BMC: a reset cannot reach a GPU that is gone. If it happens again, reseat or replace the GPU."
      command: "{power_cycle_node}"
  cold_start:
    - kind: power_cycle
      summary: Power-cycle the node from its BMC. If the GPU still does not start, try another driver before you reseat or replace it.
      command: "{power_cycle_node}"
  rma:
    - {kind: rma, summary: "Have the GPU[ with serial number {serial}] replaced, since it cannot repair itself."}
  replace_recurring:
    - {kind: rma, summary: "Restarts have not cured it. Have the GPU[ with serial number {serial}] reseated or replaced."}
  cooling:
    - {kind: fix, summary: "Check the GPU's airflow or coolant, and its heat sink."}
  power_supply:
    - {kind: fix, summary: "Check the node's power supplies, cables and limits.", command: "{read_bmc_log}"}
  reset_fabric:
    - {kind: reboot, summary: "Reboot the node so that the links between its GPUs train again. If the fault returns, have the board inspected.", command: "{reboot_node}"}
  match_driver:
    - {kind: fix, summary: "Finish the driver's upgrade, and reboot so that the loaded module matches its libraries.", command: "{reboot_node}"}

  reboot:
    - {kind: reboot, summary: Reboot the node., command: "{reboot_node}"}
  reseat_card:
    - {kind: reseat, summary: "Power the node off, and reseat the card[ at {pci}] with its riser and power cables."}
  service_host:
    - {kind: fix, summary: "Find the faulty DIMM or CPU in the BMC's log, and have it replaced.", command: "{read_bmc_log}"}
  replace_disk:
    - {kind: fix, summary: "Check the disk's health, and replace it if it is failing. The GPUs are not at fault.", command: "{list_disks}"}
  find_node:
    - kind: investigate
      summary: Find out why the node went away, from its BMC and its previous boot. Power-cycle it if it does not answer.
      command: "{read_previous_boot}"
  reseat:
    - kind: reseat
      summary: Clean and reseat the cable[ of {nic}] at both ends, and replace it if that does not help.
      command: "{show_cable}"
  restart_adapter:
    - {kind: reboot, summary: "Reboot the node to restart the adapter's firmware. If it fails again, replace it.", command: "{reboot_node}"}
  find_port:
    - kind: investigate
      summary: Find the guilty port from the nodes' kernel logs and counters, and the switches'.
      command: "{collect_from_nodes}"

  align_versions:
    - {kind: fix, summary: "Install the same version on every node. 'gpuforensics diff' on this evidence lists what differs.", command: "gpuforensics diff {input}"}
  fix_environment:
    - {kind: fix, summary: "Repair the job's environment or image, and check LD_LIBRARY_PATH for a library that shadows the right one."}

  fix_code:
    - {kind: fix, summary: "Fix the error[ at {first_line}]. The nodes are not at fault.", command: "gpuforensics logs {input} --at {first_line} -C 20"}
  use_less_gpu_memory:
    - {kind: fix, summary: "Lower the batch size or sequence length, or shard or recompute more. The GPU is not at fault."}
  use_less_memory:
    - {kind: fix, summary: "Ask for more host memory, or use fewer loader workers and less offloading."}
  debug_kernel:
    - {kind: fix, summary: "Find the kernel[, by a run with {serial_kernels_setting}], and fix it or its input. Suspect the GPU only if the fault follows it."}
  fix_data:
    - {kind: fix, summary: "Find the failing sample[, by a run with {no_loader_workers_setting}], and fix it or the loader."}
  fix_numerics:
    - {kind: fix, summary: "Go back to a checkpoint from before it. Check the data and the learning rate, or use bf16."}
  debug_crash:
    - {kind: fix, summary: "Find the library that crashes, from a core file[ or a run with {crash_stack_setting}], and fix it."}
  fix_collectives:
    - {kind: fix, summary: "Make every rank call the same collectives with the same sizes.[ {compare_collectives_setting} stops at the first difference.]"}
  find_stall:
    - kind: investigate
      needs: last_line
      summary: Find what {who} was doing instead, in its last lines.
      command: "{read_logs} --rank {rank} --tail 20"
    - kind: investigate
      summary: Read the lines that its peers did not print.
      command: "{read_logs} --odd"
    - kind: investigate
      needs: pid
      summary: If it still runs, take its stack.
      command: "{take_stack}"
    - {kind: fix, summary: "Fix that, or raise the timeout if the work is meant to take so long. If the same node stalls again, test it."}
  fix_network:
    - {kind: fix, summary: "Choose a network that all nodes share[, with {interface_settings}], and open the firewall between the nodes.[ Check {adapter_settings} too.]"}
  raise_shm:
    - {kind: fix, summary: "Enlarge /dev/shm[ ({how_to_enlarge_shm})]."}
  raise_limit:
    - {kind: fix, summary: "Raise the limit in the job's own environment, where 'ulimit -a' shows it."}
  raise_memlock:
    - {kind: fix, summary: "Lift the locked-memory limit ('ulimit -l unlimited'[, or {how_to_lift_memlock}])."}
  request_more:
    - {kind: fix, summary: "Ask the scheduler for more of that resource, or make the job use less."}
  fix_devices:
    - {kind: fix, summary: "Start as many ranks on a node as it has GPUs, and give each the one of its local rank.[ Check {visible_devices_setting}.]"}
  fix_rendezvous:
    - {kind: fix, summary: "Give every node the same reachable address, a free port and the same job size."}
  fix_storage:
    - {kind: fix, summary: "Check the file system's space, quota and servers before the next run. The GPUs are not at fault."}

  check_progress:
    - kind: investigate
      summary: >-
        See when the job last made progress, which its log does not show. If it was working at the limit, it needs
        more time, or must go on from its last checkpoint. If it had stopped, more time will not help.
      command: "{read_logs} --type job_output --tail 20"
  find_hang:
    - kind: investigate
      summary: >-
        Find out why the job stopped making progress, since more time will not help. If it hangs again, collect
        while it hangs.
  raise_time_limit:
    - {kind: resubmit, summary: "Resubmit from the last checkpoint, or with a longer limit."}
  resubmit:
    - {kind: resubmit, summary: "Resubmit from the last checkpoint. Nothing needs repair.", command: "{resubmit_job}"}
  ask_who_cancelled:
    - {kind: resubmit, summary: "Nothing needs repair. If the cancellation was not meant, resubmit.", command: "{resubmit_job}"}

snippets:
  read_logs: gpuforensics logs {input}[ --attempt {attempt}]
  collect_from_nodes:
    - gpuforensics collect[ {input} --via auto] --nodes {suspect_hosts}[ --since {since}][ --until {until}]
    - "{collect_job}"
    # Evidence of one node that it does not name is most often looked at on that node.
    - gpuforensics collect[ {input}] --{this_node}[ --since {since}]
  collect_failed_job: gpuforensics collect
