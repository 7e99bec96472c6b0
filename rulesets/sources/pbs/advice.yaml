schedulers:
  pbs:
    shown_by:
      kinds: ['pbs.*']
      lines: 'PBS_JOBID|PBS Job|/mom_priv/jobs/'
      file_names: '(?:^|/)\d+(?:\[\d*\])?\.[\w.-]+\.(?:OU|ER)$'
    submit_program: qsub
    unrepeatable_flags: '^-[vJW]|(?:host|vnode)='
    script_names: '\.pbs$'

snippets:
  pbs.drain_nodes: pbsnodes -o -C gpuforensics:{sub_domain} {exclude}
  pbs.list_lost_nodes: pbsnodes -l
  pbs.show_job_ending: qstat -x -f {scheduler_job}
  pbs.collect_job: gpuforensics collect[ {input} --via auto] --job {job_id}
  pbs.resubmit_job: "[cd {work_dir} && ]qsub {batch_script}"
  # qsub has no flag that leaves a node out.
  pbs.resubmit_without_nodes: "{resubmit_job}"
  pbs.batch_script: ["{submit_words}", "{script}", "{script_in_input}"]
  pbs.how_to_exclude: which PBS passes over once it is offline
