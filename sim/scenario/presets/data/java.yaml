description: "The RabbitMQ Java client, with automatic recovery."
consumer:
  - set:
      ack: manual
      prefetch: 0
      after_close: handle
      stale_tags: skip
      on_cancel: ignore
      reconnect_interval: 5s
      on_channel_error: stop
      heartbeat: {lower_of_broker_and: 60s}
      silent_heartbeats: 2.25
      # Its own thread reads until the work pool is full, so a reset does not take back what is waiting there.
      read_ahead: 1000
  # An exception that nothing catches closes the channel for good.
  - unless_written: [handler.on_failure, handler.takes_down, handler.retry.recoverer]
    set: {handler: {takes_down: channel}}
  - set: {handler: {takes_down: call}}
  - when: {handler.takes_down: channel}
    unless_written: [restart_after]
    set: {max_restarts: 0}
publisher:
  - set:
      persistent: false
      while_disconnected: fail
      reconnect_interval: 5s
      on_channel_error: stop
      heartbeat: {lower_of_broker_and: 60s}
      silent_heartbeats: 2.25
  # A confirm listener hears nothing more of what was unconfirmed.
  - when: {confirm.strategy: async}
    unless_written: [retry, outbox]
    set: {on_disconnect: ignore}
