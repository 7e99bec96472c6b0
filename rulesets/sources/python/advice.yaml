snippets:
  take_stack: ssh {host} py-spy dump --nonblocking --pid {pid}
  crash_stack_setting: PYTHONFAULTHANDLER=1
