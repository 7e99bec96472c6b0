#!/bin/sh
# Runs an MPI program as an Indexed Job with one pod on each named node, prints its output, and removes it.
# usage: kubernetes-job.sh NODE,NODE... COUNT GPUS_PER_NODE IMAGE PROGRAM RESOURCE=COUNT,... NETWORK,... [KUBECTL_FLAG...]
set -eu
nodes=$1 count=$2 gpus=$3 image=$4 program=$5 resources=$6 networks=$7
shift 7
name=isolate-$(date +%s)-$$
keys=$(mktemp -d)
trap 'rm -rf "$keys"; kubectl "$@" delete job,service,secret "$name" --ignore-not-found >/dev/null 2>&1' EXIT
trap 'exit 143' INT TERM

# A failure to create the Job says nothing about the nodes. isolate knows that by this status.
cannot_start() {
  echo "$0: cannot create the Job" >&2
  exit 127
}

# A pod sees only the RDMA devices that it asks for, and without them NCCL falls back to TCP. One unit of an rdma/
# resource is a share of all of its devices, while the others count adapters.
if [ -z "$resources" ]; then
  resources=$(kubectl "$@" get node "${nodes%%,*}" -o 'jsonpath={.status.allocatable}' | tr -d '{}" ' | tr , '\n' |
    sed -nE -e 's#^(rdma/[[:alnum:]_.-]+):[1-9].*#\1=1#p' \
      -e 's#^(vpc\.amazonaws\.com/efa|nvidia\.com/mlnxnics):([1-9][0-9]*)$#\1=\2#p' | paste -sd, -)
fi
limits=$(echo "nvidia.com/gpu=$gpus${resources:+,$resources}" | sed 's/=/: /g; s/,/, /g')
annotations=${networks:+"k8s.v1.cni.cncf.io/networks: '$networks'"}

ssh-keygen -q -t ed25519 -N '' -f "$keys/id" || cannot_start
printf '%s\n' "$program" >"$keys/program"
kubectl "$@" create secret generic "$name" --from-file="$keys" >/dev/null || cannot_start
peers=$(seq -f "$name-%g.$name:$gpus" 0 $((count - 1)) | paste -sd, -)

kubectl "$@" create -f - >/dev/null <<END || cannot_start
apiVersion: v1
kind: Service
metadata: {name: $name}
spec: {clusterIP: None, publishNotReadyAddresses: true, selector: {job-name: $name}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: $name}
spec:
  completionMode: Indexed
  completions: $count
  parallelism: $count
  backoffLimit: 0
  template:
    metadata: {annotations: {$annotations}}
    spec:
      subdomain: $name
      restartPolicy: Never
      terminationGracePeriodSeconds: 1
      tolerations: [{operator: Exists}]
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - {key: kubernetes.io/hostname, operator: In, values: ["$(echo "$nodes" | sed 's/,/", "/g')"]}
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {job-name: $name}}}
      volumes:
        - {name: keys, secret: {secretName: $name, defaultMode: 256}}
        - {name: shm, emptyDir: {medium: Memory}}
      containers:
        - name: test
          image: "$image"
          resources: {limits: {$limits}}
          securityContext: {capabilities: {add: [IPC_LOCK]}}
          volumeMounts: [{name: keys, mountPath: /keys}, {name: shm, mountPath: /dev/shm}]
          command:
            - sh
            - -ec
            - |
              mkdir -p /run/sshd
              /usr/sbin/sshd -h /keys/id -o AuthorizedKeysFile=/keys/id.pub -o StrictModes=no
              [ "\$JOB_COMPLETION_INDEX" = 0 ] || exec sleep infinity
              login='-i /keys/id -o StrictHostKeyChecking=no'
              for peer in \$(echo $peers | tr , ' '); do
                until ssh \$login "\${peer%:*}" true 2>/dev/null; do sleep 2; done
              done
              # Only this pod's ranks inherit these. They print which network NCCL chose.
              export NCCL_DEBUG=INFO NCCL_DEBUG_SUBSYS=INIT
              eval "mpirun --allow-run-as-root -np $((count * gpus)) --host $peers -x PATH -x LD_LIBRARY_PATH \\
                --mca orte_keep_fqdn_hostnames 1 --mca plm_rsh_args '\$login' \$(cat /keys/program)"
END

# Only the first pod ends by itself. The two messages tell isolate whether a timeout came before the test began.
echo "The Job's pods have not all started." >&2
started=
while
  state=$(kubectl "$@" get job "$name" -o 'jsonpath={.status.succeeded}/{.status.failed}') || cannot_start
  [ "$state" = / ]
do
  if [ -z "$started" ]; then
    running=$(kubectl "$@" get pods -l "job-name=$name" --field-selector=status.phase=Running -o name | wc -l)
    [ "$running" -lt "$count" ] || { started=yes && echo "The Job's pods are running." >&2; }
  fi
  sleep 2
done
kubectl "$@" logs --tail=-1 -l "job-name=$name,batch.kubernetes.io/job-completion-index=0" || true
[ "${state#*/}" = "" ]
