snippets:
  interface_settings: NCCL_SOCKET_IFNAME and GLOO_SOCKET_IFNAME
  adapter_settings: NCCL_IB_HCA and NCCL_IB_GID_INDEX
  network_log_setting: NCCL_DEBUG=INFO
