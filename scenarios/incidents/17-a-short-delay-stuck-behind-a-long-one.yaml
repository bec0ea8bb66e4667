# Messages expire only at the head, so the delay of 30 min ends with the one of 60 min before it.
# https://github.com/rabbitmq/rabbitmq-server/issues/2007
duration: 2h
queues:
  - {name: work}
  - {name: delay, arguments: {x-dead-letter-exchange: "", x-dead-letter-routing-key: work}}
publishers:
  - name: app
    routing_key: delay
    count: 3
    classes:
      - {name: first, count: 1, ttl: 3min}
      - {name: second, count: 1, ttl: 60min}
      - {name: third, count: 1, ttl: 30min}
consumers:
  - {name: worker, queue: work}
expect:
  queues.delay.max_overstay_ms: {min: 1799000}
  consumers.worker.classes.third.latency_ms.max: {min: 3600000}
