description: "Celery with py-amqp. `concurrency` is the size of the pool, and `ack: after_handler` is `acks_late`."
consumer:
  - set:
      ack: before_handler
      concurrency: 1
      channel: shared
      buffer: unbounded
      after_close: discard
      first_reconnect_after: 0s
      reconnect_interval: 2s
      heartbeat: {lower_of_broker_and: 120s}
      # py-amqp takes a cancel for a connection error.
      on_cancel: reconnect
      # The warm shutdown.
      on_stop: finish_call
      global_prefetch: classic_before_4
      prefetch_grows: true
  # A channel error ends the worker, after its running tasks. Only a supervisor starts it again.
  - unless_written: [restart_after, max_restarts]
    set: {on_channel_error: stop}
  - set: {on_channel_error: crash}
  - set: {prefetch: {for_each: concurrency, count: 4, max: 65535}}
  # A task that fails is acknowledged, and so is one whose pool process dies.
  - when: {ack: after_handler}
    unless: {handler.takes_down: [channel, process]}
    set: {handler: {on_failure: ack}}
  - when: {ack: after_handler}
    set: {handler: {on_failure: hold}}
publisher:
  - set:
      persistent: true
      "confirm?": {strategy: single}
      # It waits 0, 0.2 and 0.4 s, which these match in number and in sum.
      retry: {max_attempts: 4, initial_interval: 200ms, multiplier: 1}
      on_nack: give_up
      while_disconnected: fail
      # It connects whenever it has something to send.
      reconnect_interval: 1ms
      heartbeat: 0s
      idle_heartbeats: false
