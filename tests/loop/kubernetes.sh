#!/usr/bin/env bash
# remediate, watch and isolate's Job against a real API server, which runs no containers.
# Run it through tests/services/testbed/run.
set -euxo pipefail
: "${TESTBED:?Run this through ctest: outside the testbed it would cordon real nodes.}"

for node in n1 n2 n3 n4; do
  echo "{apiVersion: v1, kind: Node, metadata: {name: $node}}" | sed '1i ---' | kubectl create -f -
done
field_of() { kubectl get node "$1" -o "jsonpath={$2}"; }
cat >policy.yaml <<'END'
scheduler: kubernetes
log: actions.jsonl
commands: {certify: test -e healthy}
rules: [{id: hardware, when: {domain: hardware}}]
END

echo "$(date -u +%FT%T+00:00) n1 kernel: NVRM: Xid (PCI:0000:5d:00): 79, pid=1, GPU has fallen off the bus." >kern.log
gpuforensics watch --once --state state --kernel-log kern.log --ports none --host n1 --node-condition \
  --remediate policy.yaml --apply
[[ $(field_of n1 '.status.conditions[?(@.type=="GPUNodeProblem")].status') == True ]]
gpuforensics remediate --policy policy.yaml --apply
[[ $(field_of n1 .spec.unschedulable) == true ]]
touch healthy
gpuforensics remediate --policy policy.yaml --apply
[[ -z $(field_of n1 .spec.unschedulable) && $(field_of n1 .metadata.annotations) != *gpuforensics* ]]

# The server accepts the Job. Nothing starts its pods, which blames no node, and it is removed.
gpuforensics isolate --nodes 'n[1-4]' --preset kubernetes --image nccl:1 --timeout 6s --max-runs 1 --ledger ledger \
  2>isolate.err || [[ $? == 2 ]]
grep 'still waiting for its nodes' isolate.err
testbed await 20 sh -c "! kubectl get jobs,secrets -o name | grep isolate"
