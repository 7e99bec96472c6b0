# Settings that make the next failure diagnosable. In a batch script: eval "$(gpuforensics collect --print-env)"
# The folder should be on storage that all nodes share, so that it outlives a lost node and a requeue.
GPUFORENSICS_LOGS=${GPUFORENSICS_LOGS:-$PWD/gpuforensics-logs/${SLURM_JOB_ID:-job}}
mkdir -p "$GPUFORENSICS_LOGS"

# Each rank's start-up lines map it to a host, a GPU and a NIC. NCCL 2.26 and later can stamp them.
export NCCL_DEBUG=INFO
export NCCL_DEBUG_SUBSYS=INIT,BOOTSTRAP,ENV,NET,GRAPH
export NCCL_DEBUG_FILE="$GPUFORENSICS_LOGS/nccl.%h.%p.log"
export NCCL_DEBUG_TIMESTAMP_LEVELS=ALL
export NCCL_DEBUG_TIMESTAMP_FORMAT='[%F %T.%3f] '
export NCCL_TOPO_DUMP_FILE="$GPUFORENSICS_LOGS/nccl-topology.xml"

# Flight Recorder shows which rank never joined which collective. Its variables were renamed, so both are set.
export TORCH_NCCL_TRACE_BUFFER_SIZE=2000
export TORCH_FR_BUFFER_SIZE=2000
export TORCH_NCCL_DUMP_ON_TIMEOUT=1
export TORCH_NCCL_DEBUG_INFO_TEMP_FILE="$GPUFORENSICS_LOGS/attempt${SLURM_RESTART_COUNT:-0}_trace_rank_"
export TORCH_FR_DUMP_TEMP_FILE="$TORCH_NCCL_DEBUG_INFO_TEMP_FILE"
# Lets `collect --trigger-dump` ask a hung job for its dumps.
export TORCH_NCCL_DEBUG_INFO_PIPE_FILE="/tmp/flight-recorder-${SLURM_JOB_ID:-job}-"

# A rank that crashes says where, and loses no buffered lines.
export PYTHONFAULTHANDLER=1
export PYTHONUNBUFFERED=1
