name: transient-messages
description: The queue is durable, but the messages are not persistent.

queues:
  - {name: orders}

publishers:
  - name: shop
    routing_key: orders
    count: 1000
    rate: 200/s
    persistent: false
    confirm: {strategy: async, window: 100}
    outbox: {store: durable}

consumers:
  - name: worker
    queue: orders
    prefetch: 20
    ack: after_handler
    handler: {time: 2ms}

expect: {lost: 0}
