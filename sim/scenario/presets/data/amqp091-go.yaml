description: "amqp091-go without its optional recovery, and with one goroutine that ranges over the deliveries."
consumer:
  - set:
      ack: manual
      prefetch: 0
      concurrency: 1
      channel: shared
      after_close: discard
      reconnect: false
      on_channel_error: stop
      # The Go channel of deliveries is closed, which ends the loop.
      on_cancel: ignore
      heartbeat: {lower_of_broker_and: 10s}
      silent_heartbeats: 1.5
      # A goroutine of the library reads ahead without a limit.
      buffer: unbounded
  # A panic ends the process. An error that the code handles is an `on_failure`.
  - unless_written: [handler.on_failure, handler.retry.recoverer]
    set: {handler: {takes_down: process}}
  - set: {handler: {takes_down: call}}
publisher:
  - set:
      persistent: false
      "confirm?": {strategy: async}
      while_disconnected: fail
      reconnect: false
      on_channel_error: stop
      heartbeat: {lower_of_broker_and: 10s}
      silent_heartbeats: 1.5
  - when: {confirm.strategy: async}
    set: {confirm: {window: 2147483647}}
