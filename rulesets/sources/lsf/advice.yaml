schedulers:
  lsf:
    shown_by:
      kinds: ['lsf.*']
      lines: 'LSB_JOBID|Subject: Job \d+(?:\[\d+\])?: <|/\.lsbatch/'
      file_names: '(?:^|/)lsf\.[oe]\d+$'
    script_names: '\.(?:lsf|bsub)$'

snippets:
  lsf.drain_nodes: badmin hclose -C gpuforensics:{sub_domain} {exclude}
  lsf.list_lost_nodes: bhosts -w[ {suspect_hosts}]
  # -n 0 searches every event log, and not only the newest.
  lsf.show_job_ending: &history bhist -n 0 -l {scheduler_job}
  lsf.list_attempts: *history
  lsf.collect_job: gpuforensics collect[ {input} --via auto] --job {job_id}
  # bsub reads a script's #BSUB lines from its standard input.
  lsf.resubmit_job: "[cd {work_dir} && ]bsub < {batch_script}"
  # -R "select[hname!=...]" would replace the script's own requirements.
  lsf.resubmit_without_nodes: "{resubmit_job}"
  lsf.batch_script: ["{script}", "{script_in_input}"]
  lsf.how_to_exclude: which LSF passes over once it is closed
