name: classic-queue-fixed
description: A quorum queue confirms only after the fsync.
broker: {fsync: 2ms}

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
    ack: after_handler
    handler: {time: 2ms}

expect: {lost: 0}
