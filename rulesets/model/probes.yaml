# What the samples of a job that is still running show.
kinds:
  - id: probe.gpu_load
    role: fact
    on: node
    says: "{device} was between {least}% and {most}% busy in its samples"
  - id: probe.stack_still
    role: fact
    says: "{who} was at {frame} in every sample"
  - id: probe.stack_moved
    role: fact
    says: "{who} moved on to {frame} between two samples"
  - id: probe.rank_state
    role: fact
    says: "{who} was {condition} in every sample[, in the kernel's {function}]"
  - id: probe.watched
    role: fact
    says: "the ranks[ on {host}] were sampled for {watched_s} s[, and had printed nothing for {silent_s} s]"
