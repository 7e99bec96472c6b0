# The suite of fabric-test.sbatch. The limit is invented: derive your own with --write-baseline.
version: 1
timeout: 10m

nccl_tests:
  run: srun --nodes={count} --nodelist={nodes} --ntasks-per-node=8 all_reduce_perf -b 1G -e 8G -f 2 -g 1
  min_bus_gbps: 170
