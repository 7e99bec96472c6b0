#!/bin/bash
# A nightly fabric test. If the nodes that it is given miss the thresholds, it looks for the one to blame, and
# the job fails. Schedule it with `scrontab -e`, where the options go on #SCRON lines, or from cron:
#
#   0 3 * * * cd /shared/fabric-tests && sbatch fabric-test.sbatch
#
#SBATCH --job-name=fabric-test
#SBATCH --nodes=16
#SBATCH --exclusive
#SBATCH --gpus-per-node=8
#SBATCH --time=1:00:00
#SBATCH --mail-type=FAIL
set -u
thresholds=${THRESHOLDS:-/etc/gpuforensics/fabric-thresholds.yaml}
min_bus_gbps=${MIN_BUS_GBPS:-170}
results=fabric-test-$SLURM_JOB_ID

gpuforensics certify --nodes "$SLURM_JOB_NODELIST" --thresholds "$thresholds" --keep-output "$results"
status=$?
if ((status == 1)); then
  gpuforensics isolate --nodes "$SLURM_JOB_NODELIST" --preset srun --min-busbw "$min_bus_gbps" --timeout 5m \
    --ledger "$results/search.jsonl"
fi
exit "$status"
