# Collects from each failed Job in one namespace, every minute, before its pods and events are deleted.
# Give training Jobs a ttlSecondsAfterFinished of at least a few minutes. Build the image from any base that
# has sh, kubectl and gpuforensics, and create the volume claim.
apiVersion: v1
kind: ServiceAccount
metadata: {name: gpuforensics}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: gpuforensics}
rules:
  - {apiGroups: [""], resources: [pods, pods/log, events], verbs: [get, list]}
  - {apiGroups: [""], resources: [pods/exec], verbs: [get, create]}
  - {apiGroups: [batch], resources: [jobs], verbs: [get, list]}
  - {apiGroups: [kueue.x-k8s.io], resources: [workloads], verbs: [get, list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: gpuforensics}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: gpuforensics}
subjects: [{kind: ServiceAccount, name: gpuforensics}]
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: gpuforensics}
spec:
  schedule: "* * * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 0
      template:
        spec:
          serviceAccountName: gpuforensics
          restartPolicy: Never
          volumes: [{name: bundles, persistentVolumeClaim: {claimName: gpuforensics-bundles}}]
          containers:
            - name: collect
              image: registry.example.com/gpuforensics:latest
              workingDir: /bundles
              volumeMounts: [{name: bundles, mountPath: /bundles}]
              env: [{name: NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}]
              command: [sh, -c]
              args:
                - |
                  kubectl get jobs --namespace "$NAMESPACE" --output \
                    'jsonpath={range .items[?(@.status.failed)]}{.metadata.name} {.metadata.uid}-{.status.failed}{"\n"}{end}' |
                    while read -r job failure; do
                      case $job in gpuforensics-*) continue ;; esac
                      bundle=$job-$failure-RAW.tar.zst
                      [ -e "$bundle" ] || gpuforensics collect --k8s "$NAMESPACE/job/$job" --via kubectl --deadline 5m -o "$bundle"
                    done
