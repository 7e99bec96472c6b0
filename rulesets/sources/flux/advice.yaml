schedulers:
  flux:
    shown_by:
      kinds: ['flux.*']
      lines: 'flux-(?:shell|job)\b|FLUX_JOB_ID'
      file_names: '(?:^|/)flux-(?:f|ƒ)\w+\.(?:out|err)'
    # A Flux instance often runs inside another scheduler's allocation.
    outranks: [slurm, pbs, lsf, kubernetes]
    takes_hostlists: true
    script_names: '\.flux$'

snippets:
  flux.drain_nodes: flux resource drain {exclude} gpuforensics:{sub_domain}
  flux.list_lost_nodes: flux resource status
  flux.show_job_ending: ["flux job eventlog {scheduler_job}", flux jobs -a]
  flux.resubmit_job: "[cd {work_dir} && ]flux batch {batch_script}"
  flux.resubmit_without_nodes: "[cd {work_dir} && ]flux batch --requires=-host:{exclude} {batch_script}"
  flux.batch_script: ["{script}", "{script_in_input}"]
  flux.how_to_exclude: with --requires=-host:{exclude}
