#!/bin/bash
# One rank of a synthetic training job: rank.sh fail|hang|outlive-a-node
export RANK=${RANK:-$SLURM_PROCID}
if [[ -z $STARTED ]]; then STARTED=1 exec "$0" "$@"; fi # so that /proc shows RANK

log=${NCCL_DEBUG_FILE:-/dev/stdout}
log=${log//%h/$SLURMD_NODENAME}
echo "$SLURMD_NODENAME:$$:$$ [0] NCCL INFO comm 0x1 rank $RANK nranks $SLURM_NTASKS cudaDev 0 busId 3b000 commId 0x2 - Init COMPLETE" \
  >>"${log//%p/$$}"
echo "attempt ${SLURM_RESTART_COUNT:-0} started on $SLURMD_NODENAME"

case $1 in
  fail)
    sleep 1
    ((RANK == 1)) || exec sleep 60
    printf '[rank1]: %s\n' 'Traceback (most recent call last):' '  File "train.py", line 9, in <module>' \
      'ValueError: the batch is empty' >&2
    # Slurm drops the output that is still on its way when it ends a step.
    testbed await 60 grep ValueError ./*"-$SLURM_JOB_ID.out"
    exit 1
    ;;
  hang)
    pipe=$TORCH_NCCL_DEBUG_INFO_PIPE_FILE$RANK.pipe
    # Held open for writing too, so that a writer that leaves is no end of file.
    mkfifo "$pipe" && exec 3<>"$pipe" && touch "ready-$RANK"
    while read -r -u 3 _; do echo "a dump of rank $RANK" >"$TORCH_FR_DUMP_TEMP_FILE$RANK"; done
    ;;
  outlive-a-node)
    touch "running-on-$SLURMD_NODENAME"
    ((${SLURM_RESTART_COUNT:-0} > 0)) || exec sleep 300
    ;;
esac
