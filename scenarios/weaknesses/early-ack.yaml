name: early-ack
description: The consumer acknowledges before its handler runs.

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
    ack: before_handler
    handler: {time: 2ms}

expect: {lost: 0}
