name: ack-multiple
description: Workers share a channel, and each acknowledges everything before its own delivery.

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
    scope: multiple
    handler: {time: {exponential: 20ms}}

expect: {lost: 0}
