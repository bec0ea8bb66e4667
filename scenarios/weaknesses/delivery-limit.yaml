name: delivery-limit
description: While the database is down, requeued messages use up the 20 deliveries that a quorum queue allows.

queues:
  - {name: orders, arguments: {x-queue-type: quorum}}

publishers:
  - name: shop
    routing_key: orders
    count: 1000
    rate: 200/s
    persistent: true
    confirm: {strategy: async, window: 100}
    outbox: {store: durable}

consumers:
  - name: worker
    queue: orders
    prefetch: 20
    handler: {time: 1ms, downstream: database, on_failure: nack_requeue}

downstreams:
  - {name: database, time: 1ms}

expect: {lost: 0}
