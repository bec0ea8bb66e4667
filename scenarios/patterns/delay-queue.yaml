# A queue without consumers holds each message for its TTL, and then dead-letters it to the real one.
queues:
  - {name: delay, arguments: {x-message-ttl: 10000, x-dead-letter-exchange: "", x-dead-letter-routing-key: work}}
  - {name: work}
publishers:
  - {name: app, routing_key: delay, rate: 10/s, count: 100}
consumers:
  - {name: worker, queue: work}
expect:
  processed: 100
  consumers.worker.latency_ms.p50: {min: 10000}
  consumers.worker.latency_ms.max: {max: 10010}
