# Each delay has its own queue.
duration: 2h
queues:
  - {name: work}
  - {name: delay3, arguments: &to_work {x-dead-letter-exchange: "", x-dead-letter-routing-key: work}}
  - {name: delay30, arguments: *to_work}
  - {name: delay60, arguments: *to_work}
publishers:
  - name: app
    count: 3
    classes:
      - {name: first, count: 1, ttl: 3min, routing_key: delay3}
      - {name: second, count: 1, ttl: 60min, routing_key: delay60}
      - {name: third, count: 1, ttl: 30min, routing_key: delay30}
consumers:
  - {name: worker, queue: work}
expect:
  processed: 3
  consumers.worker.classes.third.latency_ms.max: {max: 1801000}
