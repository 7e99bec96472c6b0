# A suite for `gpuforensics certify`. gpuforensics-thresholds(5) describes every key.
# The limits are invented: derive your own from good nodes with --write-baseline.
version: 1
timeout: 20m

triage:
  questions: [hardware, fabric, software]

# Make the lock file with `gpuforensics diff GOOD_BUNDLE --write-lock stack.lock.yaml`.
# drift:
#   lock: stack.lock.yaml

dcgm_diag:
  run: ssh -n {host} dcgmi diag -r 2 -j

# Through ssh, since Slurm starts no job on a drained node.
nccl_tests:
  run: ssh -n {host} all_reduce_perf -b 1G -e 8G -f 2 -g 8
  min_bus_gbps: 430

training:
  run: ssh -n {host} torchrun --standalone --nproc_per_node=8 /opt/burn-in/train.py --steps 200
  max_step_seconds: 1.4
  min_goodput: 95%
