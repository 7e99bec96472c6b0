schedulers:
  slurm:
    shown_by:
      kinds: ['slurm.*', 'seff.*', 'sacct.*', 'sinfo.*']
      artifacts: [sacct, scontrol, slurm_nodes]
      lines: '\b(?:srun|sbatch|slurmstepd[\w-]*): |SLURM_JOB|Slurm Job|/slurm_script\b'
      file_names: '(?:^|/)slurm-\d+(?:_\d+)?\.(?:out|err)'
    # Slurm's own daemons can run in pods.
    outranks: [kubernetes]
    takes_hostlists: true
    submit_program: sbatch
    # These choose nodes, hold a command or secrets, or tie the line to another folder or job.
    unrepeatable_flags: '^(?:-[xwDd]|--(?:exclude\b|nodelist|wrap|export|chdir|dependency|array)|-a)'
    script_names: '\.(?:sbatch|slurm|sb|sl)$'

snippets:
  slurm.drain_nodes: scontrol update nodename={exclude} state=drain reason=gpuforensics:{sub_domain}
  slurm.list_lost_nodes: sinfo -R[ -n {suspect_hosts}]
  slurm.show_job_ending: sacct -D -j {scheduler_job} -o JobID,State,ExitCode,End
  slurm.list_attempts: sacct -D -P -j {scheduler_job}
  slurm.collect_job: gpuforensics collect[ {input} --via auto] --job {job_id}
  slurm.resubmit_job: "[cd {work_dir} && ]sbatch {batch_script}"
  slurm.resubmit_without_nodes: "[cd {work_dir} && ]sbatch --exclude={exclude} {batch_script}"
  slurm.batch_script: ["{submit_words}", "{script}", "{script_in_input}"]
  slurm.how_to_exclude: with sbatch --exclude={exclude}
  slurm.how_to_lift_memlock: LimitMEMLOCK=infinity for slurmd
