snippets:
  how_to_enlarge_shm: in Docker, with --shm-size
  how_to_lift_memlock: --ulimit memlock=-1 in Docker
