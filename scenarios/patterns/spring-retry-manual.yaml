# Spring retry with 5 attempts 5 s apart, in acknowledge-mode manual.
# The same five calls, but nobody settles it: it holds a place in the prefetch until the channel closes.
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
    ack: manual
    handler:
      failure_rate: 1
      retry: {max_attempts: 5, initial_interval: 5s}
expect:
  outcome: stalled
  queues.parked.ready: 0
  queues.orders.unacked: 1
  consumers.listener.handler_calls: 5
  consumers.listener.redelivered: 0
  consumers.listener.retry_schedule_ms[0]: 5000
  consumers.listener.retry_schedule_ms[3]: 5000
