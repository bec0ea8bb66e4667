# The retry returns to the subscriber's own exchange.
exchanges: [{name: A, type: fanout}, {name: B, type: fanout}, {name: C, type: fanout}, {name: D, type: fanout}]
queues:
  - {name: b}
  - {name: c}
  - {name: d, arguments: {x-dead-letter-exchange: "", x-dead-letter-routing-key: d.retry}}
  - {name: d.retry, arguments: {x-message-ttl: 1000, x-dead-letter-exchange: D}}
bindings:
  - {source: A, destination: B, destination_type: exchange}
  - {source: A, destination: C, destination_type: exchange}
  - {source: A, destination: D, destination_type: exchange}
  - {source: B, destination: b}
  - {source: C, destination: c}
  - {source: D, destination: d}
publishers:
  - {name: app, exchange: A, count: 10}
consumers:
  - {name: b, queue: b}
  - {name: c, queue: c}
  - {name: d, queue: d, handler: {fail_first: 2, on_failure: reject}}
expect: {processed: 10, duplicates: 0}
