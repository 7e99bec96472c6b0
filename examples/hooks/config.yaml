# A site's settings for `gpuforensics collect`. Install it as /etc/gpuforensics/config.yaml, and keep only
# what differs from the defaults. docs/collecting.md lists every key.
version: 1
ssh: [ssh, -l, ops]
sudo: true
paths:
  - /var/log/site-health/*.log
probe_files: [site-probes.yaml]

prometheus:
  url: https://prometheus.example.com
  token_file: /etc/gpuforensics/prometheus.token

loki:
  url: https://loki.example.com
  tenant: gpu-cluster
  token_variable: LOKI_TOKEN
  host_label: node
  queries:
    kernel: '{transport="kernel", node=~"{hosts}"}'
