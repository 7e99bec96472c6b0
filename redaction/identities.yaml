# Hosts, people, storage and hardware, by the text around them. Addresses, DNS names, hostlists and NCCL's line
# prefix are found in code. What is found once is replaced everywhere, unless it is a guess, short or common.
# Paths need no rule here: each component that is not public is replaced where it stands.
patterns:
  - id: url_host
    anchors: ['://', ':\\/\\/']
    match:
      - (?:s3[an]?|gs|gcs|oss|cos|r2|az|oci|lakefs):(?://|\\/\\/)(?P<bucket>[\w.-]+)
      - (?:abfss?|wasbs?)://(?P<bucket2>[\w-]+)@
      - (?:file|docker|containerd|cri-o|env|hf|unix|ipc|local|aws|gce|azure|docker-pullable)://
      - ':(?://|\\/\\/)(?:[^\s/"'']*@)?(?P<host>[\w.-]+)'
  - id: cloud_tenants
    anchors: ['\.amazonaws\.com', 'googleapis\.com', '\.windows\.net', 'arn:aws', 'gserviceaccount', '/subscriptions/', 'projects/', 'wandb\.ai/', '\.azurecr\.io']
    match:
      - (?P<bucket>[a-z0-9][a-z0-9.-]+)\.(?:s3[.-][\w.-]*amazonaws|storage\.googleapis)\.com
      - (?:s3[\w.-]*\.amazonaws|storage\.googleapis)\.com/(?:(?:upload/|download/)?storage/v1/b/)?(?P<bucket2>[a-z0-9][\w.-]+)
      - (?P<account>[a-z0-9]+)\.(?:(?:blob|dfs|file|queue|table)\.core\.windows\.net|dkr\.ecr\.|azurecr\.io)
      - arn:aws[\w-]*:s3:::(?P<bucket3>[\w.-]+)
      - arn:aws[\w-]*:[\w-]+:[\w-]*:(?P<account2>\d{12})(?::(?:user|assumed-role/[\w.-]+)/(?P<user>[\w.-]+))?
      - (?:/subscriptions|(?:googleapis\.com/\S*|[\s"'])projects)/(?P<account3>[\w-]+)/
      - '@(?P<account4>[\w-]+)\.iam\.gserviceaccount'
      - //wandb\.ai/(?P<account5>[\w-]+/[\w-]+)
    check: text
  - id: instance_id
    anchors: [i-0]
    match: \b(?P<host>i-0[0-9a-f]{16})\b

  - id: email
    anchors: ['@', '%40']
    match: (?:\\[nrt]|\\u00..|\x1b\[[\d;]*m|%[0-9A-F]{2}|\b)(?P<user>\w[\w.+-]*)(?:@|%40)(?P<host>(?:[A-Za-z0-9-]+\.)+(?:[a-z]{2,3}|[A-Z]{2,}|info|corp|local|internal|cloud|tech|example|test|invalid))\b
  - id: user_at_host
    anchors: ['@']
    match:
      # An instance of a systemd unit.
      - (?:^|\s)[\w.-]+@\S*\.(?:service|socket|timer|target|mount|scope|slice)\b
      - (?:^|\\n|[\s\[(]|\x1b\[[\d;]*m|\x1b\]0;)(?P<user>[a-z_][\w.-]*)@(?P<host>[A-Za-z0-9][\w.-]*)(?:\x1b\[[\d;]*m)*(?::(?:\x1b\[[\d;]*m)*[~/ ]| [^\s\]]+\][$#]| \S+ [%$#]|[$#>] |'s password)
      - (?:ssh|scp|sftp|rsync) [^|;]*?(?P<user2>[a-z_][\w.-]*)@(?P<host2>[\w.-]+)
      - '://(?P<user3>[\w.-]{1,19})@'
      - Linux version \S+ \((?:buildd|mockbuild)@
      - Linux version \S+ \((?P<user4>[\w.-]+)@(?P<host3>[\w.-]+)\)
  - id: home_folder
    anchors: ['home[0-9s]?(/|\\/|%2F)', '[Uu]sers?(/|\\)', '/u/', /people/]
    match: /run/user/\d+/|(?:/|%2F|\\)(?:n?home[0-9s]?|[Uu]sers?|u|people)(?:/|\\/|%2F|\\{1,2})(?:\w/|\d+/)?(?P<user>[A-Za-z_][\w.-]*)
  - id: home_with_a_name
    anchors: ['/home-']
    match: /home-(?P<user>[A-Za-z_][\w.]*)/
  - id: folder_of_a_user
    anchors: ['pytest-of-', 'torchinductor_']
    match: (?:pytest-of-|torchinductor_)(?P<user>[\w.-]+)
  - id: loaded_dataset
    anchors: ['load_dataset\(', '[Dd]ataset ']
    match: (?:load_dataset\(|(?:[Ll]oading|[Ll]oaded|cached|[Uu]sing|preparing) dataset )["']?(?P<dataset>\w[\w/.-]+)
    check: text
    guess: true
  - id: user_and_group
    anchors: ['User/Group:']
    match: 'User/Group: *(?P<user>[\w.-]+)/(?P<account>[\w.-]+)'
  - id: batch_directives
    anchors: ['#SBATCH', 'sbatch ', 'srun ', 'salloc ', '#PBS', '#BSUB', 'qsub ', 'bsub ']
    match:
      - '(?:#SBATCH|sbatch|srun|salloc)(?: +--?[\w-]+(?:[= ][^\s-]\S*)?)*? +-[Jpq] ?["'']?(?P<name>[\w.,+-]+)'
      - '(?:#PBS|#BSUB|qsub|bsub) +-(?:[NJq] +["'']?(?P<name2>[\w.+-]+)|[AP] +(?P<account>[\w.-]+))'
    check: text
  - id: job_summary
    anchors: ['(job|run|experiment) name', 'queue ?[:=]']
    any_case: true
    match: '(?:\b(?:job|run|experiment) name|^\W*queue) *[:=] *["'']?(?P<name>[\w.+-]+)'
    check: text
  - id: lsf_summary
    anchors: ['Job <', ': <', '(user|cluster|queue|host|host\(s\)) <']
    match:
      - Job (?:\d+(?:\[\d+\])?:\ )?<(?P<name>[^>]*[A-Za-z][^>]*)>
      - \b(?:user <(?P<user>[\w.-]+)|cluster <(?P<account>[\w.-]+)|queue <(?P<name2>[\w.-]+)|host(?:\(s\))? <(?:\d+\*)?(?P<host>[\w.-]+))>
  - id: lsf_record
    anchors: ['(Name|User|Group|Project|Queue|administrator) <', '"PROJ_NAME"']
    match:
      - \b(?:Job Name|Queue) <(?P<name>[\w.+-]+)[>\[]
      - \b(?:User|administrator) <(?P<user>[\w.-]+)>
      - (?:\b(?:Project|User Group) <|"PROJ_NAME":\s*")(?P<account>[\w.-]+)
    check: text
  - id: pbs_server
    anchors: ['Job( Id)?: [0-9]', ';[A-Z];[0-9]', '"pbs_server"', 'at request of ']
    match:
      - '(?:Job(?: Id)?: |;[A-Za-z];)\d+(?:\[\d*\])?\.(?P<host>[A-Za-z][\w.-]*\w)'
      - '"pbs_server":\s*"(?P<host2>[A-Za-z][\w.-]*)'
      - 'at request of (?:Scheduler|(?P<user>[\w.-]+))@(?P<host3>[A-Za-z][\w.-]*\w)'
  - id: pbs_record
    anchors: [';user=', 'egroup', 'queue=', 'enqueuing into ']
    match:
      - '(?:;user=\S+ group=|\begroup(?: = |":\s*"))(?P<account>[\w.-]+)'
      - '(?:[; ]queue=|enqueuing into )(?P<name>[\w.-]+)(?:,| ctime=|$)'
    check: text
  - id: tracked_run
    anchors: ['wandb: ', 'swanlab: ']
    match:
      - '(?:(?:Syncing|Resuming|View) run|Synced) (?:\x1b\[[\d;]*m)*(?:at\b|(?P<name>[A-Za-z][^\s\x1b:]*))'
  - id: rendezvous_node
    anchors: [rdzv, 'endezvous', 'keep-alive']
    match: (?:from|node|by|of) '?(?P<host>[A-Za-z][A-Za-z0-9.-]*)_\d{2,7}_\d{1,2}\b
  - id: job_owner
    anchors: ['UserId=', 'SLURM_JOB_UID=', 'USER=']
    match: UserId=[\w.-]+\((?P<owner>\d+)\)|SLURM_JOB_UID=(?P<owner2>\d+)|^USER=(?P<owner3>[\w.-]+)$
  - id: accounts_in_system_logs
    anchors: ['sudo(:|\[)', ' for ', '[uU]ser ', uid=, 'ogged in as']
    match:
      - 'sudo(?:\[\d+\])?: +(?P<user>[\w.-]+) :'
      - '(?:(?:Accepted|Failed) [\w/-]+ for(?: invalid user)?|(?:opened|closed) for user|[Ii]nvalid user|(?:[Ss]ession \w+ of|from|authenticating) [Uu]ser|ogged in as:?) (?:\x1b\[[\d;]*m)*(?P<user2>[A-Za-z_][\w.-]*)(?:.*? \((?:\x1b\[[\d;]*m)*(?P<account>[\w-]+)(?:\x1b\[[\d;]*m)*\))?'
      - (?:for|as|by) user ["'](?P<user3>[\w.-]+)
      - \buid=\d+\((?P<user4>[\w.-]+)\)
  - id: slurm_people
    anchors: ['@20', '#SBATCH', 'sbatch ', 'srun ', 'salloc ']
    match:
      - \[(?P<user>[\w.-]+)@20\d\d-
      - '(?:#SBATCH|sbatch|srun|salloc)(?: +--?[\w-]+(?:[= ][^\s-]\S*)?)*? +-A ?(?P<account>[\w.-]+)'
      - '#SBATCH +-[wx] ?(?P<host>\S+)'
  - id: file_listing
    anchors: ['[-dl]r[w-][-xs][-r]']
    match: '[-dl](?:[-r][-w][-xsStT]){3}[.+@]? +\d+ +(?P<user>[\w.-]+) +(?P<account>[\w.-]+) '
  - id: full_name
    anchors: ['@']
    match: '(?P<user>[A-Z][a-z]+(?: [A-Z][\w.''-]+){1,2}) <[\w.+-]+@'
  - id: kubernetes_namespace
    anchors: ['namespaces?[/ ]', '/pods/', kubectl, serviceaccount]
    match: (?:namespaces/|in (?:the )?namespace \\?"|/var/log/pods/|kubectl .*?-n |system:serviceaccount:)(?P<account>[a-z0-9][a-z0-9-]*)
    check: text

  - id: syslog_host
    anchors: ['(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) [ 0-3]', ' (kernel[: ]|systemd|sshd|sudo|CRON|slurmd|slurmstepd|kubelet|containerd|nv-|nvidia-|nhc|chronyd)']
    match:
      - '(?:(?:[A-Za-z.]|[^\x00-\x7f]) [ \d]\d \d\d:\d\d:\d\d(?:\.\d+)?|\dT\d\d:\d\d:[\d.]+(?:Z|[+-][\d:]+)) (?P<host>[\w.-]+) (?:kernel|sudo|[\w./()-]+\[\d+\]):'
      - ^<\d+>1 \S+ (?P<host2>[\w.-]+)
  - id: uname
    anchors: ['Linux ', 'ostname ']
    match: 'Linux (?P<host>[\w.-]+) \d+\.\d+\.\d+\S* #|[Hh]ostname (?:set )?to <(?P<host2>[\w.-]+)>'
  - id: slurm_messages
    anchors: ['srun: ', 'slurmstepd-', ' ON ', 'salloc: ']
    match:
      - 'srun: error: (?P<host>[\w.,\[\]-]+): tasks? '
      - slurmstepd-(?P<host2>[\w.-]+)
      - (?:JOB|STEP) [\w.+]+ ON (?P<host3>[\w.-]+)
      - (?:Node failure on|salloc:\ Nodes) (?P<host4>[\w.,\[\]-]+)
  - id: peers
    anchors: ['remote peer', 'from peer', 'onnect to ', 'nfs: server', 'connect to host', 'resolve host', 'Permanently added']
    match:
      - (?:peer|to|from) (?P<host>[\w.-]+)<\d+>
      - (?:nfs:\ server|connect to host|resolve host(?:name)?:?|Permanently added) '?(?P<host2>[\w.-]+)
  - id: hosts_in_prose
    anchors: [' on ', ' to ', '] \*\*\* ', '] \[ 0]', ':0:[0-9]', ' HCA-', ' mlx5_[0-9]"']
    match:
      - (?:Pid +\d+ on|[Rr]unning on|started on|[Rr]ank \d+ (?:is )?on|(?:[Cc]onnect(?:ing|ed|ion)?|assigned \S+) to) +[("']?(?P<host>[A-Za-z][\w.-]*)
      - \[(?P<host2>[A-Za-z][\w-]*(?:\.[\w-]+\.[\w.-]+)?):\d{3,}(?:\]|:\d)
      - '"(?P<host3>[\w.-]+) (?:HCA-\d|mlx5_\d+)"'
    check: numbered
  - id: rendezvous_hosts
    anchors: ['addresses of \(', 'socket has failed to', 'socket has connected', 'to host ', 'The node ''', ' on node ', 'istening on \[']
    match:
      - addresses of \((?P<host>[\w.-]+), \d+\)
      - '(?:connect(?:ed)? to|listen(?:ing)? on|bind to) \[(?P<host2>[A-Za-z][\w.-]*)\]:\d+(?: on \[(?P<host3>[A-Za-z][\w.-]*)\])?'
      - to host (?P<host4>[\w.-]+):\d
      - The node '(?P<host5>[\w.-]+)_\d+_\d+'
      - PID \d+ on node (?P<host6>[\w.-]+)
  - id: host_files
    anchors: [' slots ?=', '127\.0\.1\.1', 'ode description', 'Last login', ': Permission denied \(']
    match:
      - (?P<host>[\w.-]+) +slots ?=
      - 127\.0\.1\.1[ \t]+(?P<host2>[A-Za-z][\w.-]*)
      - 'ode description:[ \t"]*(?P<host3>[\w.-]+) (?:HCA-|mlx\d)'
      - 'Last login: .* from (?P<host4>[\w.-]+)'
      - '(?:^|\s)(?:(?P<user>[\w.-]+)@)?(?P<host5>[\w.-]+): Permission denied \((?:publickey|password|gssapi)'
  - id: hosts_in_commands
    anchors: [' -H ', ' -host ', 'ssh ']
    match:
      - (?:mpirun|mpiexec|horovodrun) .*?-(?:H|host) (?P<host>[\w.-]+)(?::\d+)?(?:,(?P<host2>[\w.-]+)(?::\d+)?)?(?:,(?P<host3>[\w.-]+)(?::\d+)?)?(?:,(?P<host4>[\w.-]+))?
      - (?:^|[$#+] )ssh (?:-[qtTnAXY] )*(?P<host5>[A-Za-z][\w.-]*)(?:\s|$)
    check: numbered
  - id: users_in_commands
    anchors: [' -u ', 'chown ', 'ed by ']
    match:
      - (?:squeue|scancel|sacct|sshare|sprio|qstat|bjobs|sudo) (?:[^|;]*? )?-u (?P<user>[A-Za-z_][\w.-]*)
      - chown (?:-R )?(?P<user2>[A-Za-z_][\w.-]*)(?::(?P<account>[A-Za-z_][\w.-]*))? [/.~]
      - '[Jj]ob \d+ (?:was )?(?:submitted|cancelled) by (?:user )?(?P<user3>[A-Za-z_][\w.-]*)'
  # In a workload's record, even a name without a number is a host's.
  - id: workload_node
    anchors: ['"nodes": "']
    match: '^ {6}"nodes": "(?P<host>[A-Za-z][\w.-]*)",?$'
  - id: nfs_export
    anchors: [' nfs']
    match: (?:^|\s)(?P<host>[A-Za-z][\w.-]*):/[\w/.-]* +(?:on )?/\S* (?:type )?nfs

  - id: gpu_uuid
    anchors: [GPU-, MIG-, gpu-]
    match: (?:GPU|MIG|gpu)-(?P<uuid>[0-9A-Fa-f]{8}(?:-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12})
  - id: adapter_uuid
    anchors: ['\[V3\]']
    match: '\[V3\] Vendor specific: (?P<uuid>[0-9a-f]{32})'
  - id: serial_number
    anchors: ['serial ', 'S/N', '[ ["]SN[ :="]', 'service tag', 'asset tag']
    any_case: true
    match: '(?:serial(?: number| no\.?)?(?: is)?|S/N|\bSN\]?|(?:service|asset) tag)[ \t]*[:= ][ \t]*(?P<serial>[A-Z0-9]+)(?:[^\w:-]|$)'
  - id: amd_gpu_id
    anchors: ['unique[ _]id', 'hive[ _]id', 'asic_serial', 'device_id:']
    any_case: true
    match: '(?:unique[ _]id|hive[ _]id|asic_serial|xgmi_device_id)"?[ \t]*:[ \t]*"?(?P<serial>(?:0x)?[0-9A-F]{8,20})\b'
  - id: serial_in_sysfs
    anchors: ['/serial_number:', '_serial:']
    match: '/(?:serial_number|(?:product|chassis|board)_serial):(?P<serial>\S+)'
  - id: fabric_guid
    anchors: ['"[HS]-', 'Errors for 0x', 'PDI ', 'GUID']
    match: (?:\b[HS]-|Errors for |(?:PDI|GUID)[ \t]*:?[ \t]*)(?P<guid>(?:0x)?[0-9A-Fa-f]{13,16})\b
  - id: mac_in_a_name
    anchors: [enx, wlx, 'address is ', DYNAMIC, dynamic]
    match: (?:en|wl)x(?P<mac>[0-9a-f]{12})\b|\b(?P<mac2>[0-9a-f]{4}\.[0-9a-f]{4}\.[0-9a-f]{4})\b

examples:
  - {text: 'init_method=tcp://plover:29500', hides: [plover]}
  - {text: 'GET https://mlflow.quillon.io/api and registry.quillon.dev/team/image:1', hides: [quillon]}
  - {text: 'copy abfss://rawscans@quillstore.dfs.core.windows.net/a', hides: [rawscans, quillstore]}
  - {text: 'gs://quill-mirror/part-0.tar', hides: [quill]}
  - {text: "User/Group: tvarga/okonkwe\n#SBATCH -N 2 -J oxbarrow\n#PBS -q wintergreen", hides: [tvarga, okonkwe, oxbarrow, wintergreen]}
  - {text: "Job <oxbarrow> was submitted from host <tern> by user <tvarga> in cluster <plover>\nJob Name: dunlin", hides: [oxbarrow, tern, tvarga, plover, dunlin]}
  - {text: 'Job <8812>, Job Name <oxbarrow>, User <tvarga>, Project <quillon>, Queue <dunlin>', hides: [oxbarrow, tvarga, quillon, dunlin]}
  - {text: '03/04/2026 01:30:00;R;8812[3].plover;user=tvarga group=dunlin queue=quillon ctime=1', hides: [plover, tvarga, dunlin, quillon]}
  - {text: "JOBID PARTITION     NAME ST\n 8812   okonkwe oxbarrow  R", hides: [okonkwe, oxbarrow]}
  - {text: "wandb: Syncing run oxbarrow-70b\n[rdzv] keep-alive from plover_4121_0", hides: [oxbarrow, plover]}
  - "systemd[1]: modprobe@drm.service: Deactivated [1af4:1100] --host=x86_64-linux-gnu ef/10:06:00:00:00:00"
  - {text: 'arn:aws:iam::417293018846:user/mwren on i-0a1b2c3d4e5f60718', hides: ['417293018846', mwren, 0a1b2c3d4e5f60718]}
  - {text: 'mail Maya.Wren+gpu@quillon.co.uk now', hides: [Wren, quillon]}
  - {text: '(base) mw@tern:~$ nvidia-smi', hides: [mw@, tern]}
  - {text: '[mwren@tern ~]$ ls /home/li/x', hides: [mwren, tern, /li/]}
  - {text: 'saving /tmp/torchinductor_okoro/a and /admin/home-hlund/x', hides: [okoro, hlund]}
  - {text: 'Mar  3 02:14:07 tern sshd[9]: Accepted publickey for okoro from 203.0.113.9', hides: [tern, okoro, 203.0.113]}
  - {text: "11月 15 14:15:47 tern kernel: NVRM\nfévr.  3 02:14:07 plover systemd[1]: Started", hides: [tern, plover]}
  - {text: 'Linux tern 5.15.0-91-generic #101-Ubuntu SMP', hides: [tern]}
  - {text: 'srun: error: tern[01-02]: tasks 0,2: Killed', hides: [tern]}
  - {text: 'Connection closed by remote peer tern.hpc.quillon<40112>', hides: [tern, quillon]}
  - {text: '[tern07:04121] *** Process received signal ***', hides: [tern07]}
  - {text: '[c10d] The IPv6 network addresses of (tern, 29500) cannot be retrieved', hides: [tern]}
  - {text: '[c10d] The client socket has connected to [tern]:29500 on [plover]:40112.', hides: [tern, plover]}
  - {text: "failed to connect/validate to host tern:29500\nThe node 'plover_4121_0' has failed", hides: [tern, plover]}
  - {text: "tern slots=8\n127.0.1.1 plover\nLast login: Tue Mar  3 from dunlin", hides: [tern, plover, dunlin]}
  - {text: "+ mpirun -np 16 -H tern1:8,plover2:8 x\n+ ssh dunlin3 nvidia-smi", hides: [tern1, plover2, dunlin3]}
  - {text: "$ squeue -u okoro\n+ chown -R mwren:quillon /data", hides: [okoro, mwren, quillon]}
  - {text: 'pods "a" is forbidden in the namespace "quillon"', hides: [quillon]}
  - {text: 'NVRM: GPU 0000:3b:00.0: GPU serial number is 1650923041177.', hides: ['1650923041177']}
  - {text: 'GPU[0] : Unique ID: 0x5ab1c27e93d04f16', hides: [5ab1c27e]}
  - {text: '/sys/class/drm/card1/device/serial_number:PCB071560-0042', hides: [PCB071560]}
  - {text: 'enxb83fd2417a2c is b83f.d241.7a2c or B8-3F-D2-41-7A-2C', hides: [417a2c, 7a2c, 7A-2C]}
  - 'see https://pytorch.org/docs/stable/elastic/errors.html and https://docs.nvidia.com/deploy/xid-errors'
  - File "/usr/lib/python3/dist-packages/datasets/builder.py", in self.net(x) with scipy.io and threading.local()
  - transport/net.cc:1362 -> 6 [launch.py:341:sigkill_handler] getty@tty1.service git@github.com:pytorch/pytorch
  - 'user  :notice: Max Customer Boost Clocks, Connection to fs1-MDT0000 was lost'
  - {text: 'AllocNode:Sid=tern:13947 from 10.1.2.3@o2ib', hides: [tern, 10.1.2.3]}
  - {text: "JobID|User|Account|State\n8812|pkowal|quill_lab|FAILED", hides: [pkowal, quill]}
  - {text: 'Job <8812>, Job Name <oxbarrow>, User <tvarga>, Project <quillon>, Queue <dunlin>', hides: [oxbarrow, tvarga, quillon, dunlin]}
  - {text: '03/04/2026 01:30:00;R;8812[3].plover;user=tvarga group=dunlin queue=quillon ctime=1', hides: [plover, tvarga, dunlin, quillon]}
  - {text: "JOBID PARTITION     USER ST\n 8812     batch  tnguyen  R\nthe job then failed", hides: [tnguyen]}
  - {text: "index, serial, uuid\r\n0, 1650923049999, N/A", hides: ['1650923049999']}
  - {text: "#SBATCH -A quill_ai\n-rw-r--r-- 1 hlund users 12 a.pt\nAuthor: Maya Wren <mw@example.com>", hides: [quill, hlund, Wren]}
  - {text: '<net name="mlx5_0" guid="0x2c7a410003c288a0"/> at 10-1-2-99.team.pod.cluster.local', hides: [2c7a41, 10-1-2-99]}
  - "  File \"rendezvous.py\", line 177, in create\n    return TCPStore(host_name=leader_name, user=who)\nMASTER_ADDR is unset"
  - 'PCI 0000:9a:00.0 at 02:14:37 on cuda:3, shape[0,1], c10d::ProcessGroup, NUMA node0'
