description: "pika's `BlockingConnection`."
consumer:
  - set:
      ack: manual
      prefetch: 0
      concurrency: 1
      after_close: discard
      reconnect: false
      on_channel_error: crash
      heartbeat_check_margin: 5s
      silent_heartbeats: 1
      on_cancel: ignore
      handler: {blocks_heartbeats: true}
  # An exception that nothing catches leaves `start_consuming`.
  - unless_written: [handler.on_failure, handler.retry.recoverer]
    set: {handler: {takes_down: process}}
  - set: {handler: {takes_down: call}}
publisher:
  - set:
      persistent: false
      "confirm?": {strategy: single}
      while_disconnected: fail
      reconnect: false
      on_channel_error: stop
      heartbeat_check_margin: 5s
      silent_heartbeats: 1
      idle_heartbeats: false
