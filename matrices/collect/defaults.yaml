# The built-in configuration of `collect`. A site's file has the same form, and needs only what differs.
version: 1
via: auto
ssh: [ssh]
srun: [srun]
kubectl: [kubectl]
fanout: 64
connect_timeout: 15s
probe_timeout: 30s
host_timeout: 120s
max_file_bytes: 256M
max_host_bytes: 1G

# In a query, {job}, {namespace} and {host_label} are text, and {hosts} and {pods} are regular expressions
# that match any of them. A query that uses one that the workload lacks is not sent. A list of queries counts
# as one, which is a gap only if all of them find nothing.
loki:
  host_label: host
  max_bytes: 1G
  queries:
    # A filter after the braces also sees structured metadata, where some shippers put the pod's name.
    nodes: '{{host_label}=~"{hosts}", pod=""} | pod="" | k8s_pod_name=""'
    pods:
      - '{namespace="{namespace}", pod=~"{pods}"}'
      - '{namespace="{namespace}", pod=""} | pod=~"{pods}"'
      - '{k8s_namespace_name="{namespace}", namespace=""} | k8s_pod_name=~"{pods}"'

prometheus:
  host_label: instance
  max_bytes: 1G
  queries:
    gpus:
      - '{__name__=~"DCGM_FI_.+", Hostname=~"{hosts}"}'
      - '{__name__=~"DCGM_FI_.+", Hostname="", hostname=~"{hosts}"}'
      - '{__name__=~"DCGM_FI_.+", Hostname="", hostname="", {host_label}=~"{hosts}"}'
    scrapes: '{__name__=~"up|scrape_duration_seconds|scrape_samples_scraped", {host_label}=~"{hosts}"}'
