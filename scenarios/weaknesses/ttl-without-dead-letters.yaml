name: ttl-without-dead-letters
description: Messages expire after two minutes, and have nowhere to go.

queues:
  - {name: orders, arguments: {x-queue-type: quorum, x-message-ttl: 120000}}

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
