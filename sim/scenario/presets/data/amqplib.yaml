description: "amqplib with async handlers, and without its optional recovery."
consumer:
  - set:
      ack: manual
      prefetch: 0
      concurrency: unlimited
      channel: shared
      buffer: unbounded
      reconnect: false
      on_channel_error: crash
      heartbeat_check_margin: 0s
      on_cancel: ignore
  # Node ends on a rejection that nothing handles.
  - unless_written: [handler.on_failure, handler.retry.recoverer]
    set: {handler: {takes_down: process}}
  - set: {handler: {takes_down: call}}
publisher:
  - set:
      persistent: false
      "confirm?": {strategy: async}
      while_disconnected: fail
      reconnect: false
      on_channel_error: crash
      heartbeat_check_margin: 0s
  - when: {confirm.strategy: async}
    set: {confirm: {window: 2147483647}}
