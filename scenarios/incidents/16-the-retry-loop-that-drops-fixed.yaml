# A message enters the loop by being rejected, so it comes back.
queues:
  - name: work
    arguments: {x-dead-letter-exchange: "", x-dead-letter-routing-key: retry}
  - name: retry
    arguments: {x-message-ttl: 30000, x-dead-letter-exchange: "", x-dead-letter-routing-key: work}
publishers:
  - {name: app, routing_key: work, count: 10}
consumers:
  - name: worker
    queue: work
    start: 20s
    handler: {fail_first: 1, on_failure: reject}
expect: {lost: 0, processed: 10, dead_lettered: 10}
