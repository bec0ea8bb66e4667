# A rejected message waits 5 s and comes back. After three laps, read from x-death, the handler parks it.
queues:
  - {name: work, arguments: {x-dead-letter-exchange: "", x-dead-letter-routing-key: wait}}
  - {name: wait, arguments: {x-message-ttl: 5000, x-dead-letter-exchange: "", x-dead-letter-routing-key: work}}
  - {name: parked}
publishers:
  - {name: app, routing_key: work, count: 10}
consumers:
  - name: worker
    queue: work
    handler:
      failure_rate: 1
      on_failure: reject
      give_up: {after: 3, publish: {routing_key: parked, confirm: true}}
expect:
  parked: 10
  consumers.worker.handler_calls: 40
  consumers.worker.retry_schedule_ms[2]: {min: 5000, max: 5010}
