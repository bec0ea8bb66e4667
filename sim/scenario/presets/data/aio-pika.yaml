description: "aio-pika's `connect_robust`, with a callback that handles each message in `async with message.process()`."
consumer:
  - set:
      ack: after_handler
      prefetch: 0
      concurrency: unlimited
      channel: shared
      buffer: unbounded
      on_cancel: resubscribe
      missing_queue: {attempts: 1, fatal: false, recheck_every: 5s}
      first_reconnect_after: 0s
      reconnect_interval: 5s
      heartbeat: 60s
      silent_heartbeats: 3.05
  # `process()` rejects without requeue, unless it is given `requeue=True`.
  - when: {ack: after_handler}
    unless: {handler.takes_down: [worker, channel, process]}
    set: {handler: {on_failure: reject}}
publisher:
  - set:
      persistent: false
      # Each publish is mandatory and awaits its confirm, but a return raises nothing without `on_return_raises`.
      mandatory: true
      on_return: ignore
      confirm: {strategy: single}
      while_disconnected: fail
      first_reconnect_after: 0s
      reconnect_interval: 5s
      heartbeat: 60s
      silent_heartbeats: 3.05
