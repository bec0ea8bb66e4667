# What all versions of Spring Boot share. `container` is `simple` unless a Spring file says otherwise.
consumer:
  - when: {binder: rabbit}
    unless: {ack: no_ack}
    set: {prefetch: 1}
  - when: {binder: rabbit}
    set: {handler: {"retry?": {multiplier: 2}}, missing_queue: {fatal: false}}
  - set: {ack: after_handler, concurrency: 1, channel: per_worker}
  - unless: {ack: no_ack}
    set: {prefetch: 250}
  - when: {container: direct}
    set: {scope: single, after_close: handle, reconnect_interval: 10s}
  # The direct container looks after each queue by itself, for ever.
  - when: {container: direct}
    set: {on_cancel: resubscribe, missing_queue: {attempts: 1, fatal: false, recheck_every: 10s}}
  - set:
      on_cancel: resubscribe_when_idle
      missing_queue: {attempts: 4, interval: 5s, fatal: true}
      on_stop: finish_buffer
      stop_timeout: 5s
      # The work pool of the Java client.
      read_ahead: 1000
  # It finds out when its wait of a second for the next delivery is over.
  - when: {container: simple}
    set: {first_reconnect_after: {uniform: [0, 1s]}}
  - when: {ack: after_handler}
    set: {scope: multiple}
  - set:
      after_close: discard
      reconnect_interval: 5s
      heartbeat: {lower_of_broker_and: 60s}
      silent_heartbeats: 2.25
      handler: {"retry?": {initial_interval: 1s, multiplier: 1, max_interval: 10s}}
  # A recoverer would act instead of the `on_failure` that the scenario asks for.
  - unless: {binder: rabbit}
    unless_written: [handler.on_failure, classes.on_failure]
    set: {handler: {"retry?": {recoverer: reject}}}
  # The exception of ImmediateRequeueMessageRecoverer makes the simple container restart its consumer.
  - when: {container: simple, handler.retry.recoverer: requeue, ack: after_handler}
    unless_written: [handler.takes_down]
    set: {handler: {on_failure: nack_requeue}}
  - when: {container: simple, handler.retry.recoverer: requeue}
    unless_written: [handler.takes_down]
    set: {handler: {takes_down: channel}, restart_after: 0s}
  - set: {handler: {takes_down: call}}
  - unless: {handler.takes_down: call}
    set: {handler: {on_failure: hold}}
  # What the default recoverer does, for the handlers that go without it because another has an `on_failure`.
  - when: {ack: after_handler, handler.retry: given, handler.retry.recoverer: ""}
    set: {handler: {on_failure: nack}}
  - when: {ack: after_handler, handler.retry.recoverer: ""}
    set: {handler: {on_failure: nack_requeue}}
publisher:
  - set:
      persistent: true
      "confirm?": {strategy: async}
      "retry?": {initial_interval: 1s, multiplier: 1, max_interval: 10s}
      # The template retries only what `send` throws.
      on_nack: give_up
      on_return: give_up
      on_timeout: give_up
      on_disconnect: give_up
      while_disconnected: fail
      # It connects whenever it has something to send.
      reconnect_interval: 1ms
      heartbeat: {lower_of_broker_and: 60s}
      silent_heartbeats: 2.25
  # RabbitAdmin declares when a connection opens.
  - unless: {declare: ["false"]}
    set: {declare_on: connection}
  - when: {confirm.strategy: async}
    set: {confirm: {window: 2147483647}}
  - set: {channel_pool: {for_each: callers, count: 1, max: 2047}}
