#!/bin/bash
#SBATCH --nodes=4 --gpus-per-node=8
set -e

# Each node probes itself and compares what it finds with the lock file. If any has drifted, the job stops
# here, before it has loaded a checkpoint, and its log says what differs and where.
srun --ntasks-per-node=1 --label gpuforensics diff stack.lock --fail-on-drift

srun --ntasks-per-node=8 python train.py
