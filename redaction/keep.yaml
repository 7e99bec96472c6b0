# What must survive.

# The diagnostic variables, whose values stay whatever they are. Secrets, identities and paths in them still go.
variables:
  - (?:NCCL|RCCL|CUDA|CUDNN|CUBLAS|CUFILE|NVIDIA|NV|NVSHMEM|NVTE|DCGM|ROCR|HIP|HSA|GDRCOPY|TORCH|PYTORCH|GLOO|XLA)_\w*
  - (?:UCX|UCC|FI|OFI|EFA|MLX5|MELLANOX|MOFED|OFED|IBV|RDMAV|SHARP|HCOLL|HPCX|AWS_OFI|OMPI_MCA|MPICH|I_MPI|OMP|MKL|KMP|OPENBLAS|MALLOC)_\w*

# The other variables that stay in an environment dump. Their values stay only if they are public.
listed_variables:
  - (?:TORCH\w*|GPU|PET|TRITON|TP|JAX|TF|DEEPSPEED|DS|ACCELERATE|FSDP|MEGATRON|NEMO|VLLM|SGLANG|RAY|HOROVOD|TOKENIZERS|TRANSFORMERS|PL)_\w*
  - (?:(?:LOCAL|GROUP|ROLE|NODE)_)?(?:RANK|WORLD_SIZE)|MASTER_(?:ADDR|PORT)|NNODES|NUM_NODES|NPROC_PER_NODE|GPUS_PER_NODE
  - (?:SLURM\w*|SRUN|SBATCH|PBS|LSB|LSF|FLUX|KUBERNETES|KUEUE|JOB|PMIX?|OMPI|OPAL|MPI|ENROOT|PYXIS)_\w*|(?i:(?:https?|no|all)_proxy)
  # The columns of `bjobs -json` and `bhosts -json`, whose records look like a dump.
  - JOBID|JOBINDEX|STAT|STATUS|QUEUE|EXEC_HOST|HOST_NAME|(?:SUBMIT|START|FINISH)_TIME|EXIT_(?:CODE|REASON)
  - PYTHON\w*|PATH|LD_LIBRARY_PATH|LD_PRELOAD|LIBRARY_PATH|TZ|HOSTNAME|PWD

# Four dotted numbers are an address unless the text before them says otherwise.
versions:
  not_after:
    - (?:://|@|ffff:)
    - (?:\bip|_ip|ipv4|addr\w*|host|peer|inet|gid|gateway|via|dns)\W{0,6}
    - server\W{0,2}[=:]\W{0,3}
  after:
    - '(?:version|firmware|\bfw\w*|\bver|\brev|revision|release|bios|\bbuild|\bbmc fw|compiled for|\bx server|\bxorg\S*)s?(?: is)?[\s"'':=>(|\\]*v?'
    - (?:[=<>~!]=\ ?|\bv|\.so\.|\d-[\d.]+-|(?:^|[^\d.])\d+\.\d+-)
    - (?:cu(?:da|dnn|blas|fft|rand|solver|sparse|tensor|file|pti)|nv(?:jitlink|jpeg|infer|rtc|shmem|tx|comp)|libnpp|tensorrt|\btrt|ofed|doca|opencv|\bnsight)[\w.+:/-]*[\s"':=(|,\\-]*
  # These count only for numbers that make an unlikely address: not private, and with small first numbers.
  likely_after:
    - '[a-z][-_]?'
    - '[\w)] \('  # as pip gives the version that it found
    - ^[\w.+-]*[a-z]\d?\s{2,}
    - ^(?:ii|hi|rc)\s.*\s
    - (?:driver|kernel|cu1\d|hpc-?x|rom|python|torch|nccl|ucx|mpi|lib[\w.+-]+)\W{1,3}

# Never replaced: these identify nobody.
anonymous: >-
  unbound
  root localhost localdomain nobody nogroup none null nil true false yes no on off n/a na unknown undefined default
  all any auto empty unset not set optional required enabled disabled admin administrator user users ubuntu ec2-user
  centos debian git daemon bin sys system systemd slurm munge syslog nvidia nvidia-persistenced runner jovyan app
  oauth2 oauthtoken x-access-token x-oauth-basic gitlab-ci-token __token__ anonymous guest kube-system kube-public
  gpu-operator conda buildd mockbuild str int bool string www ip6-localhost ip6-loopback linux stdout stderr
  x86_64 aarch64 amd64 arm64 k8s hostname username bearer digest negotiate aws4-hmac-sha256 pdsh extern

public_domains: >-
  example.com example.org example.net github.com githubusercontent.com gitlab.com bitbucket.org pytorch.org
  python.org pypi.org pythonhosted.org anaconda.org anaconda.com conda.io readthedocs.org nvidia.com
  nvcr.io mellanox.com huggingface.co hf.co docker.io docker.com quay.io ghcr.io gcr.io pkg.dev k8s.io x-k8s.io
  kubernetes.io kubeflow.org coreos.com cncf.io containerd.io volcano.sh schedmd.com kernel.org gnu.org apache.org
  ubuntu.com canonical.com launchpad.net debian.org redhat.com centos.org rockylinux.org suse.com freedesktop.org
  w3.org ietf.org ntp.org open-mpi.org openucx.org tensorflow.org jax.dev numpy.org scipy.org deepspeed.ai vllm.ai
  lightning.ai ray.io wandb.ai wandb.me mlflow.org openai.com anthropic.com arxiv.org stackoverflow.com google.com
  googleapis.com gmail.com outlook.com microsoft.com amazon.com intel.com amd.com slack.com prometheus.io grafana.com
  google.internal docker.internal ultralytics.com sourceforge.net qualcomm.com broadcom.com linux.it wireguard.com zx2c4.com
  npmjs.org npmjs.com mongodb.net mongodb.com redis.io postgresql.org rapids.ai triton-lang.org llvm.org boost.org cmake.org
  grpc.io golang.org go.dev conda-forge.org pydata.org scikit-learn.org matplotlib.org opencv.org keras.io sglang.ai
  hydra.cc pydantic.dev comet.com neptune.ai meta.com facebook.com fb.com openfabrics.org lustre.org dell.com
  hpe.com lenovo.com supermicro.com wikipedia.org json-schema.org opencontainers.org pypa.io apptainer.org x.org

# Providers' domains, under which the first label is a customer's.
shared_domains: >-
  amazonaws.com ec2.internal compute.internal windows.net azure.com azurecr.io cloudapp.net cloudfront.net
  gserviceaccount.com googleusercontent.com cloudflarestorage.com databricks.com atlassian.net office.com sentry.io
  jfrog.io oraclecloud.com github.io readthedocs.io

domain_suffixes: com org edu gov mil corp lan intranet internal localdomain cluster.local ac.uk co.uk ac.jp co.jp ac.kr edu.cn com.cn edu.au
weak_domain_suffixes: net io ai co dev cloud tech local cluster hpc private example test eu us uk de fr ch nl se fi dk es it ca au jp kr cn sg

# Replaced only where their context says that they are a name or a secret, and never spread from there.
common: >-
  a about access account action active adapter add address after again agent alert alloc alpha already amp an and api
  apps archive are arg args array as assert async at attention audio auth available back backend backup backward bad
  bar base bash basic batch be been before begin bench benchmark best beta bill binary block board book books boot
  broker bucket buffer bug build builder bus busy but by byte bytes cache call can cannot card case chain change
  changeme channel chat check checkpoint checkpoints chief child chip chunk ckpt class clean client clock close closed
  cloud cluster cn code collective com comm command commit common compute conda config configs connect connection
  console container containers content context control controller copy core corp corpus count cpu crash create csv
  cuda current custom daily dashboard data database dataloader dataset datasets date db debug deep deepspeed demo
  denied deploy desktop dev develop device dgx dict dir disk dist distributed dns do doc docker docs document domain
  done down download driver dummy dump east edge else embed end endpoint engine entity entry env envs epoch error
  errors eval event example examples exec exists exit exp experiment experiments expired export fabric fail failed
  failure fake fast fatal fault field file files final finetune first flash float folder foo for format forward found
  frame free from front fs fsw fsx full func function gateway general generate get global gpfs gpu gpus grad grafana grant
  graph group handle hard hardware has hash have head header health hello help here hgx hidden high home host hosts
  hpc http https hub huggingface ib id idle if image images import in incorrect index infer inference info infra init
  input inputs install instance interface internal invalid io ip is it item iter job jobs json jsonl kernel key keys
  kind kube kubernetes lab label labs large last latest launch launcher layer leader learning length level lib library
  limit line link list llama llm load loader local lock log logger login logs long loop loss low lustre machine mail
  main manager map mark mask master max may media megatron mem memory message meta metadata method metrics mgmt min
  mirror missing mixed ml mlflow mnt mock mode model models module monitor monitoring mount mpi my name names namespace
  nccl nemo net network new next nfs nic node nodes normal north notebook number nvlink nvme object of office ok old
  one only open operator ops opt optimizer option or org other out output outputs owner package packages page param
  parent parquet part partition pass passwd password path peer pending personal pipeline platform pod pods policy pool
  port post postgres pre preprocessed pretrain primary private process processed prod production profile project
  projects prometheus prompt provided proxy public pull push python pytorch query queue rack raid random rank raw ray
  read ready real redis ref region registry release remote replica repo report request research reset resource
  response result results retry return ring role route router run running runs runtime sample samples save scale
  scheduler scratch script scripts search secret secrets secure security self send server service services session
  setup sft shard shards share shared shell short signal site size small socket software source south spark split src
  stack stage staging standard start state static status step storage store stream success support svc swap switch
  sync synthetic table target task team temp tensor test testing tests text that the this thread time timeout tmp to
  token tokenized tokenizer tokens tool tools torch total trace train trainer training transformers tree triton type
  unit up update upload usage use used using usr util utils val valid validation value var venv version video view
  vision vllm vm volume wait wandb warning was watchdog web weight weights west when wiki will with word work worker
  workers workflow workload workspace workstation world write wrong you your zero zone

examples:
  - nvidia-curand-cu12==10.3.5.147 nvidia_cudnn_cu12-9.1.0.70.dist-info libcublas.so.12.4.5.8 v1.2.3.4
  - nvidia-nccl-cu12 2.21.5.1, mlx5_core 5.8-1.0.1.1, libcurand-12-4   10.3.5.147-1
  - 'X.Org X Server 1.21.1.4, compiled for 1.21.1.3, reg_base_addr fbffc000, /run/user/1000/bus'
  - 'opencv-python      4.8.0.76'
  - 'BMC Firmware Version = 7.10.50.10, VBIOS 96.00.74.00.01, "fw_ver": "10.2.3.4"'
  - listening on 0.0.0.0:80, 127.0.0.1 and ::1 with mask 255.255.255.0, brd ff:ff:ff:ff:ff:ff
  - {text: 'driver at 10.3.5.147, peer==10.3.5.148, log_10.3.5.149.txt, 10.3.5.150.443 > x', hides: [10.3.5]}
