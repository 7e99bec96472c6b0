#!/usr/bin/env bash
# The whole loop on real Slurm and sshd: a job fails, collect, attribute, drain, certify, resume.
# Only the GPU tools and the kernel log are stand-ins. Run it through tests/services/testbed/run.
set -euo pipefail
: "${TESTBED:?Run this through ctest: outside the testbed it would drain real nodes.}"
source_root=$(cd "$(dirname "$0")/../.." && pwd)

# expect TEXT COMMAND...: the command must exit with ${status:-0} and print TEXT.
expect() {
  local text=$1 printed exited=0
  shift
  printed=$("$@" 2>&1 | tr -s '\n ' ' ') || exited=$?
  if [[ $exited != "${status:-0}" || $printed != *"$text"* ]]; then
    echo "FAILED at line ${BASH_LINENO[0]}: wanted '$text' from '$*', which exited $exited with: $printed" >&2
    exit 1
  fi
}
state_of() { sinfo -h -n "$1" -o '%T %E'; }
remediate() { gpuforensics remediate --policy policy.yaml "$@"; }

install "$source_root/tests/support/stand-ins/nvidia-smi" "$TESTBED/bin"
install /dev/stdin "$TESTBED/bin/dmesg" <<'END'
#!/bin/sh
cat "$TESTBED/local/kern.log" 2>/dev/null || echo "$(date -u +%FT%T,000000+00:00) Linux version 6.8.0"
END
install /dev/stdin "$TESTBED/bin/dcgmi" <<'END'
#!/bin/sh
status=Pass
[ -e "$TESTBED/local/broken" ] && status=Fail
echo '{"DCGM GPU Diagnostic":{"test_categories":[{"tests":[{"name":"Memory","results":[{"gpu_id":"0","status":"'$status'"}]}]}]}}'
END
install /dev/stdin rank <<'END'
#!/bin/sh
[ -e "$TESTBED/local/broken" ] || exit 0
echo "$(date -u +%FT%T,%6N+00:00) NVRM: Xid (PCI:0000:3b:00): 48, pid=$$, An uncorrectable double bit error (DBE) has been detected on GPU" \
  >>"$TESTBED/local/kern.log"
echo "[rank$SLURM_PROCID]: RuntimeError: CUDA error: uncorrectable ECC error encountered" >&2
sleep 0.5 # Slurm drops the output that is still on its way when it ends a step
exit 1
END
sed -i "s|\$TESTBED|$TESTBED|" "$TESTBED/bin/dmesg" "$TESTBED/bin/dcgmi" rank
mkdir -p "$HOME/.config/gpuforensics"
echo 'sample_interval: 100ms' >"$HOME/.config/gpuforensics/config.yaml"
echo 'dcgm_diag: {run: "ssh -n {host} dcgmi diag -r 2 -j"}' >thresholds.yaml
cat >policy.yaml <<'END'
cluster: testbed
log: actions.jsonl
breaker: {max_nodes: 2, max_share: 50%}
commands:
  certify: "{gpuforensics} certify --nodes {host} --since {repaired} --thresholds thresholds.yaml"
rules:
  - {id: reset, when: {domain: hardware}, repair: "gpuforensics verify {bundle} && echo {host} >>repairs"}
END

echo "A job fails, and its evidence names the node."
touch "$TESTBED/nodes/gpu-a02/broken"
job=$(sbatch --parsable --nodes=4 --wrap 'srun --label --kill-on-bad-exit ./rank')
testbed await 60 sh -c "sacct -nX -j $job | grep FAILED && ! squeue -h | grep ."
gpuforensics collect --job "$job" -o incident.tar.zst >/dev/null
gpuforensics attribute incident.tar.zst --json >verdict.json
expect '"sub_domain": "gpu_memory"' cat verdict.json
expect 'This plan drains gpu-a02.' remediate incident.tar.zst
expect 'idle none' state_of gpu-a02

echo "The on-call page's commands run as written, given this job and one of its nodes."
mkdir on-call
grep '^gpuforensics ' "$source_root/docs/on-call.md" | sed "s/8812/$job/; s/gpu03/gpu-a03/" >on-call/commands
(cd on-call && bash -e commands >printed)
expect 'gpu-a02' cat on-call/printed
expect '' gpuforensics verify on-call/incident-2.tar.zst
expect '"sub_domain": "gpu_memory"' gpuforensics attribute on-call/for-vendor.tar.zst --json

echo "It is drained and repaired, fails certification, and stays out."
expect 'Still out: gpu-a02.' remediate incident.tar.zst --apply
expect 'Not certified: dcgm_diag failed on gpu-a02' remediate --apply
expect 'drained gpuforensics' state_of gpu-a02
expect '1' grep -c gpu-a02 repairs

echo "It passes certification and takes jobs again."
rm "$TESTBED/nodes/gpu-a02/broken"
expect 'Resumed gpu-a02.' remediate --apply
expect gpu-a02 timeout 60 srun --nodelist=gpu-a02 hostname
expect 'stale' remediate incident.tar.zst --apply

verdict_on() { sed "s/gpu-a02/$1/g" verdict.json; }
for node in gpu-a01 gpu-a03 gpu-a04; do verdict_on "$node" >"$node.json"; done

echo "A node that an administrator drained is left alone."
scontrol update NodeName=gpu-a01 State=DRAIN Reason='fan swap'
expect 'somebody else took it out (fan swap)' remediate gpu-a01.json --apply
expect 'drained fan swap' state_of gpu-a01
scontrol update NodeName=gpu-a01 State=RESUME

echo "A correlated failure trips the breaker, which holds until it is reset."
status=1 expect 'circuit breaker is tripped' remediate gpu-a0[134].json --apply
status=1 expect 'circuit breaker is tripped' remediate gpu-a03.json --apply
status=1 expect '0' grep -c drain <(sinfo -h -N -o %T)
expect 'Drained gpu-a03. Resumed gpu-a03.' remediate gpu-a03.json --reset-breaker --apply

echo "isolate finds a bad node through srun."
touch "$TESTBED/nodes/gpu-a04/broken"
expect 'The evidence points to gpu-a04.' gpuforensics isolate --nodes 'gpu-a[01-04]' --ledger search.jsonl \
  --run "srun -N {count} -w {nodes} --kill-on-bad-exit ./rank"
