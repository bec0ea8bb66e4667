name: drop-head-fixed
description: A full queue refuses new messages, and the outbox sends them again.

queues:
  - {name: orders, arguments: {x-queue-type: quorum, x-max-length: 300, x-overflow: reject-publish}}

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
