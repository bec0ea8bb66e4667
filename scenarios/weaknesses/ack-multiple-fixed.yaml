name: ack-multiple-fixed
description: Each worker acknowledges only its own delivery.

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
    concurrency: 8
    channel: shared
    scope: single
    handler: {time: {exponential: 20ms}}

expect: {lost: 0}
