# The shell that runs a batch script, and the tools with which it sets up the job's environment. A script goes on
# after most of these, so they count only where the job did not.
kinds:
  - id: shell.not_found
    role: fault
    mechanism: exception
    cause: library
    weight: weak
    remedy: fix_path
    says: "the job's script could not find the program {program}"
    fields: {blames: nobody, script_goes_on: true}
    match:
      - '^(?:\S+: )?(?:line \d+: |\d+: )?(?:exec: )?(?P<program>[^\s:]+): command not found$'
      - '^\S+: (?:line )?\d+: (?:exec: )?(?P<program>[^\s:]+): not found$'
      - '^\S+: command not found: (?P<program>\S+)$'
      - '^(?P<program>[^\s:]+): Command not found\.$'
      - '^(?:/usr/bin/)?env: (?:\W+)?(?P<program>[\w./+-]+)\W*: No such file or directory'
    examples:
      - {line: '/var/spool/slurmd/job00512/slurm_script: line 31: accelerate: command not found', expect: {program: accelerate}}
      - {line: 'run.sh: 2: source: not found', expect: {program: source}}
      - {line: "/usr/bin/env: 'python3': No such file or directory", expect: {program: python3}}
    counterexamples: ['echo "x: command not found" means that PATH is wrong', 'plugin: libnccl-net.so: not found']
  - id: shell.no_file
    role: fault
    mechanism: exception
    cause: exception
    weight: weak
    remedy: fix_script
    says: "the job's script could not use {path} ({reason})"
    fields: {blames: nobody, script_goes_on: true}
    match:
      - '^\S+: line \d+: (?:cd: |source: |\.: )?(?P<path>[^\s:]+): (?P<reason>No such file or directory|Permission denied|Is a directory|cannot execute[\w :]*)$'
      - '^(?:/\S+/)?(?:ba)?sh: (?:\d+: )?(?P<path>[^\s:]+): (?:\S+: )?(?P<reason>No such file or directory|Permission denied|bad interpreter|cannot execute[\w :]*)'
      - '^\S*python[\d.]*: can.t open file .(?P<path>[^'']+).: \[Errno \d+\] (?P<reason>.*)'
    examples:
      - {line: 'run.sh: line 22: cd: ../tools/: No such file or directory', expect: {path: ../tools/}}
      - {line: "python3: can't open file 'prepare.py': [Errno 2] No such file or directory", expect: {path: prepare.py}}
      - '/bin/bash: train.sh: No such file or directory'
  - id: shell.no_module
    role: fault
    mechanism: exception
    cause: library
    weight: weak
    says: "Python could not find the module {module} that the job's script runs"
    fields: {blames: nobody, script_goes_on: true}
    match: '^\S*python[\d.]*: (?:No module named|Error while finding module specification for) ''?(?P<module>\w[\w.]*\w)'
    examples: [{line: '/opt/env/bin/python3: No module named torch.distributed.run', expect: {module: torch.distributed.run}}]
  - id: shell.script_error
    role: fault
    mechanism: exception
    cause: exception
    weight: weak
    remedy: fix_script
    says: "the job's script is faulty at its line {script_line}: {message}"
    fields: {blames: nobody, script_goes_on: true}
    match:
      - '^\S+: (?:-c: |eval: )?line (?P<script_line>\d+): (?P<message>syntax error.{0,100}|unexpected EOF while .{0,60}|\S+: (?:unbound variable|bad substitution|ambiguous redirect))'
      - '^\S+: (?P<script_line>\d+): (?P<message>Syntax error: .{1,80}|\S+: parameter not set|Bad substitution)'
      # In every language, bash follows a syntax error with the line at fault.
      - '^\S+: \pL+ (?P<script_line>\d+): `(?P<message>.{1,100})''$'
    examples:
      - {line: "run.sh: line 7: syntax error near unexpected token `then'", expect: {script_line: 7}}
      - {line: "train.py: Zeile 23: `class Trainer(object):'", expect: {script_line: 23}}
      - 'run.sh: line 6: MASTER_ADDR: unbound variable'
      - 'run.sh: 7: Syntax error: "then" unexpected'
  - id: shell.environment_missing
    role: fault
    mechanism: exception
    cause: library
    weight: vague
    confidence: medium
    remedy: fix_path
    says: "the job's script could not set up its environment: {message}"
    fields: {blames: nobody, script_goes_on: true}
    match:
      - '^Lmod has detected the following error: +(?P<message>.{1,160})'
      - 'ERROR:?(?:\d+:)? (?P<message>Unable to locate a modulefile for .{1,80})'
      - '^(?:EnvironmentNameNotFound: |EnvironmentLocationNotFound: )?(?P<message>(?:Could not find conda environment|Not a conda environment): .{1,120})'
      - '^(?:CommandNotFoundError|CondaError): (?P<message>(?:Your shell has not been properly configured|Run .conda init. before).{0,60})'
    examples:
      - 'Lmod has detected the following error: The following module(s) are unknown: "cuda/12.9"'
      - "ERROR: Unable to locate a modulefile for 'cuda/12.9'"
      - 'EnvironmentNameNotFound: Could not find conda environment: train'
      - "CondaError: Run 'conda init' before 'conda activate'"
  - id: shell.container_failed
    role: fault
    cause: library
    weight: error
    says: "the job's container could not start: {message}"
    fields: {blames: nobody}
    match:
      - '^FATAL: +(?P<message>(?:container creation failed|could not open image|while (?:extracting|handling)|Unable to handle docker://).{0,140})'
      - 'pyxis: (?P<message>failed to import docker image.{0,100}|couldn.t start container)'
    examples: ['FATAL:   could not open image /images/train.sif: failed to retrieve path', "slurmstepd: error: pyxis: couldn't start container"]
  - id: shell.status_echoed
    role: notice
    fallback: 2
    suspects: [exception]
    says: "the job's script printed the exit status {exit_code}"
    match: '^(?:=+ |\[\w+\] )?(?:(?:[Jj]ob|[Tt]raining|[Ss]cript|[Rr]un|[Cc]ommand|[Pp]rogram|srun|torchrun|[Pp]ython)(?: \w+)? (?:(?:exited|finished|ended|failed|completed) with )?)?(?:[Ee]xit code|[Ee]xit status|Exit Code|EXIT CODE|[Rr]eturn code)(?:: ?| |=)(?P<exit_code>[1-9]\d{0,2})\b'
    examples: [{line: "step 4/100\nTraining failed with exit code 137", expect: {exit_code: 137}}, "step 4/100\nExit code: 1"]
    counterexamples: ["step 4/100\nExit code: 0", "step 4/100\nThe tool should give exit code 1 here"]
rules:
  - id: shell.went-on
    stage: early
    why: The script went on after this error, and the job got to work.
    when: {script_goes_on: true, any: [{lines_after: {at_least: 20}}, {work_elsewhere: true}]}
    # The statuses of a shell that finds no program or cannot run it, and of Python without its script.
    unless: {where: {mechanism: exit, any: [{exit_code: [2, 126, 127]}, {status: [2, 126, 127]}]}, order: not_before}
    then: {set: {role: notice}}
    examples:
      - files:
          job.err: 'run.sh: line 3: conda: command not found'
          job.out: "step 1/9\nstep 2/9\nstep 3/9\nstep 4/9"
        expect: {domain: none}
      - log: "Loading modules\nrun.sh: line 9: torchrun: command not found"
        fires: false
        expect: {sub_domain: library, terminal_state: failed}
      - files:
          job.err: "python: can't open file 'main.py': [Errno 2] No such file or directory"
          job.out: "step 1/9\nstep 2/9\nstep 3/9\nstep 4/9\nExited with exit code 2."
        fires: false
        expect: {sub_domain: exception}
  - id: shell.status-of-the-job
    stage: early
    why: A status that the script prints as it ends is the job's.
    when: {kind: shell.status_echoed, lines_after: {at_most: 5}}
    then: {set: {role: symptom, mechanism: exit}}
    examples:
      - log: "step 4/100\nTraining failed with exit code 2"
        expect: {terminal_state: failed}
      - log: |
          step 4/100
          Training failed with exit code 2
          step 5/100
          step 6/100
          step 7/100
          step 8/100
          step 9/100
          step 10/100
          step 11/100
        fires: false
        expect: {domain: none}
remedies:
  fix_path:
    - {kind: fix, summary: "Make the job's script load the modules or activate the environment that it needs[ for {program}]. The nodes are not at fault."}
  fix_script:
    - {kind: fix, summary: "Fix the job's script, or the path that it names. With 'set -e' it stops at its first error."}
