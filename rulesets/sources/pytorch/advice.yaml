snippets:
  no_loader_workers_setting: num_workers=0
  compare_collectives_setting: TORCH_DISTRIBUTED_DEBUG=DETAIL
  collective_recorder: Flight Recorder
