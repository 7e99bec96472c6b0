# What the records of a batch system show beyond a job's state. lib/extract/batch makes these events, and
# {recorder} is the scheduler's name.
kinds:
  - id: batch.out_of_memory
    role: fault
    mechanism: memory_kill
    cause: host_oom
    weight: scheduler
    confidence: high
    says: "{recorder} ended job {job} for going over its memory limit[ on {host}]"
    fields: {scheduler: true}
  - id: batch.over_limit
    role: fault
    mechanism: scheduler_act
    cause: resource_limit
    weight: scheduler
    remedy: request_more
    says: "{recorder} ended job {job} for going over its limit of {limit}"
    fields: {scheduler: true, blames: nobody}
  - id: batch.failed_node
    role: fault
    cause: node_lost
    weight: node
    confidence: high
    says: "{recorder} lost the node that ran the script of job {job}[, {host}]"
  - id: batch.lost_contact
    role: fault
    cause: node_lost
    weight: specific
    confidence: medium
    state: node_fail
    says: "{recorder} lost touch with a node of job {job}"
    fields: {scheduler: true, blames: nobody}
  - id: batch.node_lost
    role: fault
    on: node
    cause: node_lost
    weight: node
    confidence: high
    says: "{recorder} marked {host} as down: {reason}"
  # The node may have gone down long after the job ended, so it explains no error of the job's own.
  - id: batch.node_down_now
    role: fault
    on: node
    mechanism: node_fault
    cause: node_lost
    weight: vague
    confidence: medium
    says: "{recorder} lists {host} as down ({reason}), and does not say since when"
  - id: batch.node_closed
    role: notice
    on: node
    says: "{recorder} has taken {host} out of service: {reason}"
