name: auto-ack
description: A slow consumer without acknowledgements crashes, and takes with it all that its socket held.

queues:
  - {name: jobs}

publishers:
  - {name: scheduler, routing_key: jobs, count: 20000, persistent: true, confirm: {strategy: async}}

consumers:
  - {name: worker, queue: jobs, ack: no_ack, prefetch: 10, handler: {time: 1ms}}

faults:
  - {kind: consumer_crash, at: 2s, for: 1s}

# The prefetch of 10 is no bound. With `--set consumers.worker.ack=after_handler` nothing is lost.
expect:
  lost_by_cause.auto_ack: {min: 3000}
