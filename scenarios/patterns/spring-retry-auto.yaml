# Spring retry with 5 attempts 5 s apart, in acknowledge-mode auto.
# After the fifth call the default recoverer rejects it, and it is dead-lettered.
duration: 10min
queues:
  - {name: orders, arguments: {x-dead-letter-exchange: "", x-dead-letter-routing-key: parked}}
  - {name: parked}
publishers:
  - {name: shop, routing_key: orders, count: 1}
consumers:
  - name: listener
    client: spring-boot-3
    queue: orders
    ack: after_handler
    handler:
      failure_rate: 1
      retry: {max_attempts: 5, initial_interval: 5s}
expect:
  outcome: drained
  queues.parked.ready: 1
  consumers.listener.handler_calls: 5
  consumers.listener.redelivered: 0
  consumers.listener.retry_schedule_ms[0]: 5000
  consumers.listener.retry_schedule_ms[3]: 5000
