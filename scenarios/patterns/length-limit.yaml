# 20 messages into a queue that holds 10. The oldest 10 are dead-lettered.
queues:
  - {name: work, arguments: {x-max-length: 10, x-dead-letter-exchange: "", x-dead-letter-routing-key: overflow}}
  - {name: overflow}
publishers:
  - {name: app, routing_key: work, count: 20}
expect: {lost: 0, dead_lettered: 10, queues.work.ready: 10, queues.overflow.ready: 10}
