schedulers:
  kubernetes:
    shown_by:
      kinds: ['kubernetes.*', 'kubelet.*', 'device_plugin.*']
      artifacts: [kubernetes]
      # The prefixes of kubectl logs --prefix and of a container runtime's own files.
      lines: '^\[pod/[^/\]]+/[^/\]]+\] |^\d{4}-\S+ std(?:out|err) [FP] |\.svc\.cluster\.local\b'
      file_names: '(?:^|/)var/log/(?:pods|containers)/'
    hosts_may_be_pods: true

snippets:
  kubernetes.drain_nodes: kubectl cordon {exclude}
  kubernetes.find_node_of_pod: kubectl get pod --all-namespaces -o wide --field-selector metadata.name={pod}
  kubernetes.list_lost_nodes: kubectl get nodes
  kubernetes.show_job_ending:
    - kubectl get events -n {namespace} --sort-by=.lastTimestamp
    - kubectl get events --all-namespaces --sort-by=.lastTimestamp
  kubernetes.collect_job: gpuforensics collect[ {input}] --k8s {namespace}/{job_id}
  kubernetes.how_to_exclude: which gets no new pods once it is cordoned
  kubernetes.how_to_enlarge_shm: mount an emptyDir with medium Memory there
  kubernetes.how_to_lift_memlock: the capability IPC_LOCK and LimitMEMLOCK=infinity for the container runtime
