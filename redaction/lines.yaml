# The lines of a job's output that stay. Besides these, a line stays if a pattern in rulesets/ matches it, if the
# verdict rests on it, or if it holds only public words and is a setting, a logger's line or about the job (see
# job_words in public.yaml).
# Every other line becomes a marker. Each expression is searched for in the message, after its prefixes.
lines:
  # Messages of known sources. They stay word for word, but for paths and the values of settings.
  messages:
    - '^(?:\S+:\d+ )?(?:NCCL|RCCL) (?:INFO|WARN|TRACE|CALL)\b|^\S+ \S+:\d+ NCCL (?:TRACE|CALL)\b'
    - '^(?:slurmstepd(?:-\S+)?|slurmd|mpirun|mpiexec|prterun|orterun|pyxis|enroot|libibverbs|libfabric|flux-\w+|=>> PBS):'
    - '^\s*\S+:\d+ +(?:UCX|UCC) +(?:ERROR|WARN|INFO|DIAG)\b'
    - '^[\s|+]*(?:Exception Group )?Traceback \(most recent call last\):'
    - '^(?:During handling of the above exception|The above exception was the direct cause)'
    - '^(?:Current thread|Thread) 0x[0-9a-f]+ |^Exception (?:raised from|ignored in|in thread) '
    # Native stack frames, as PyTorch, glibc, Open MPI, UCX, gdb and Abseil print them.
    - '^frame #\d+: |^\s*(?:\[ ?\d+\]|\d+) +\S+\(\S*\) ?\[0x[0-9a-f]+\]|^\s*#?\d+ +0x[0-9a-f]{8,} |^\s*(?:PC: )?@ +0x[0-9a-f]{6,} '
    - '^# +(?:Rank +\d+ (?:Group|Pid)|Out of bounds values|Avg bus bandwidth|Using devices|nThread|size +count|out-of-place)|Test (?:NCCL|CUDA) failure '
    - '^\S+\.py FAILED$|^Root Cause \(first observed failure\):|^Failures:$|^\s*<NO_OTHER_FAILURES>$|^\[\d+\]:$'
    # Older torchruns print this without a prefix. It tells one launch from the next.
    - '^Setting OMP_NUM_THREADS environment variable for each process to be \d+ in default'
    # Lines that a rule needs, with words that would be taken for a sentence or a name.
    - '^Job .raysubmit_\w+. (?:succeeded|failed)$|^Resource usage summary:$|^\s*Exit code: +\d+$'
    - '^Found NaN, decreased lg_loss_scale to -?[\d.]+$'
    - '^\s*- To our best knowledge, ranks \[[\d, ]+\] are the lagging ranks that caused this timeout\.(?: They never joined any collectives)?$'
    - '^\((?:variable|data|entry|text) removed\)$'
  # Prefixes that show a known source: native code's glog lines, and torchrun's.
  writers:
    - '\.(?:cpp|cc|cu|hpp):\d+\] ?$'
    - 'torch/distributed/\S+\.py:\d+\] ?$'

  # Errors, besides the lines whose prefix has that level. They stay too, but a capitalised word that is not
  # public is taken for a name and replaced.
  errors:
    - '^[\s|]*(?:[\w.]+\.)?[A-Z]\w*(?:Error|Exception|Exit|Interrupt)(?:\([\w.]+\))?(?:: |:?$)'
    - '^\s*(?:\S+: ){0,2}(?:ERROR|FATAL|CRITICAL|[Ff]atal(?: error)?|error|panic)(?::| -|\[)'
    - '^\S+: line \d+: |: (?:command not found|No such file or directory|Permission denied)$'

  # Lines of a known kind. They stay with an alias for each word that is not public, unless they read as prose.
  templates:
    # Commands, as a shell traces them, a prompt shows them or a launcher prints them.
    - '^(?:\++|[\w.-]*\$) +(?:[a-z./]|\w+=)|^(?:\(\S+\) )?\[?\S+@\S+(?: \S+\]|:\S*)[$#] '
    - '(?:^|[\s/''"])(?:python[\d.]*|torchrun|deepspeed|accelerate|srun|sbatch|mpirun|mpiexec|horovodrun|singularity|apptainer|docker|ray|vllm|bash)[''",]* .*[ ''"]--?\w'
    # Versions, and what installs them.
    - '(?i)\bversion\b[\s:="'']*(?:is )?v?\d+\.\d|^[\s+-]*[\w.\[\]-]+(?:==| +)v?\d+\.\d+\.\d[\w.+-]*$|^[\s+-]*[\w.\[\]-]+==\d'
    - '^\s*(?:Requirement already satisfied|Collecting|Successfully (?:installed|built|uninstalled)|Found existing installation)\b'
    # Warnings and unnamed errors.
    - '^\S+:\d+: \w*Warning: |^\s*(?:\S+: )?(?:WARNING|[Ww]arning|Error):'
    - '^\s*(?:\S+: )?(?:Failed to|Unable to|Could not|Error (?:while|in|during|executing|reading|opening|loading)) '
    # Slurm's commands, through which sites print notices of their own.
    - '^(?:srun|sbatch|salloc): '
    # Progress bars.
    - '\d%\|[^|]*\|'
    # A process in nvidia-smi's table.
    - '^\| +\d+ .* [CG+]+ .*\d+MiB \|$'

  # Lines that stay only if every word is public.
  forms:
    - '^\s*(?:[-=+|*#~^_.<>:,;!()\[\]{}]+ ?){1,3}\s*$|^[\s~^]+$|^\s*[-=+|]{8}[-=+| ]*$'  # rules, brackets and carets
    - '^\s*\|(?:[^\\_]|[A-Za-z]_)*\|\s*$|^#(?: {2,}\S+(?: \S+)?){3,}'  # the rows and headings of a table
    - '^\s*\d+ +\d+ +\w+ +(?:\w+ +)?-?\d+ +[\d.]+ +[\d.]+ '  # a result of nccl-tests
    - '^\s+(?:-?[\d.]+|true|false|null),?$'  # an item of a JSON list
    - '^\s*[A-Z][A-Z()-]+(?: +[A-Z][A-Z()-]+){2,}\s*$'  # the heading of kubectl's or squeue's table
    - '^ {4,}(?:[A-Z]\w* ?){1,5}$'  # a heading within a tool's output
    - '^(?:GET|HEAD|POST|PUT|DELETE) \S*/|^commit [0-9a-f]{40}\b'
    - '^\s*(?:/[\w.+-]+){2,}/?\s*$'  # a path
    - '(?i)^\W*(?:all )?(?:done|finished|completed?|success|succeeded|failed|killed|terminated|aborted)\W*$'
    - '(?i)^\W*(?:[a-z]+ ){0,3}(?:at |on )?(?:mon|tue|wed|thu|fri|sat|sun) .*\d\d:\d\d|^(?:real|user|sys)\s+\d'  # date and time

  # In a node's syslog or journal, these services' lines stay word for word, as the kernel's do. They are searched
  # for in the whole line. Any other service's line stays only in public words.
  services:
    - ' (?:nv[\w-]*|dcgm[\w-]*|slurm\w*|nhc|kubelet|opensm|OpenSM|rdma-\w+|mcelog|rasdaemon|amd[\w-]*|pbs_mom)(?:\[\d+\])?: '
