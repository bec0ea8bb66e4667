description: >-
  A classic queue with a backlog is replaced by a quorum queue while the shop goes on publishing. Nothing is lost.
  What is published while both queues are bound is handled twice, and new messages overtake the backlog.

exchanges:
  - {name: orders}
queues:
  - {name: fulfil, backlog: 20000}
bindings:
  - {source: orders, destination: fulfil, routing_key: placed}
publishers:
  - name: shop
    exchange: orders
    routing_key: placed
    rate: 200/s
    until: 60s
    persistent: true
    mandatory: true
    confirm: {strategy: async}
    retry: {max_attempts: 5}
consumers:
  - {name: warehouse, queue: fulfil, instances: 4, prefetch: 20, on_stop: finish_buffer, handler: {time: 8ms}}

changes:
  - {at: 5s, declare_queue: {name: fulfil.quorum, arguments: {x-queue-type: quorum}}}
  - {after: 1s, bind: {source: orders, destination: fulfil.quorum, routing_key: placed}}
  - {after: 1s, unbind: {source: orders, destination: fulfil, routing_key: placed}}
  - {after: 3s, move_consumer: {name: warehouse, to: fulfil.quorum, for: 5s}}
  - {after: 3s, shovel: {from: fulfil, to: fulfil.quorum}}
  - {after: 5s, delete_queue: fulfil}

expect: {lost: 0, duplicates: {max: 200}}
