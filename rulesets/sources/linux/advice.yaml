snippets:
  reboot_node: ssh {host} sudo systemctl reboot
  power_cycle_node: ssh {host} sudo ipmitool chassis power cycle
  read_bmc_log: ssh {host} sudo ipmitool sel elist
  read_previous_boot: ssh {host} journalctl -k -b -1 -n 100
  find_memory_kills: ssh {host} "journalctl -k | grep -i 'killed process'"
  count_memory_errors: ssh {host} sudo ras-mc-ctl --error-count
  list_disks: ssh {host} sudo smartctl --scan
