#!/bin/bash
#SBATCH --job-name=train
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@120
#
# Runs a training command, and collects the evidence before a requeue or the time limit erases it.
#   sbatch --nodes=4 train.sbatch torchrun ... train.py

eval "$(gpuforensics collect --print-env)"

collect() {
  gpuforensics collect --deadline "$1" -o "$GPUFORENSICS_LOGS/attempt${SLURM_RESTART_COUNT:-0}-$2-RAW.tar.zst"
}

# Two minutes before the time limit a hung job can still be sampled. After SIGTERM there are only the 30 s
# of Slurm's KillWait.
trap 'collect 90s near-limit' USR1
trap 'collect 15s terminated; exit 143' TERM

# In the background, since bash runs no trap while it waits for a command in the foreground.
srun --kill-on-bad-exit "$@" &
step=$!
until wait "$step"; status=$?; ! kill -0 "$step" 2>/dev/null; do :; done

if ((status != 0)); then
  trap '' TERM # a collection that is under way gets the signal itself, and seals what it has
  collect 5m failed
fi
exit "$status"
