name: outbox-marked-on-send-fixed
description: A message leaves the outbox when it is confirmed.
broker: {nodes: 3}

queues:
  - {name: orders, arguments: {x-queue-type: quorum}}

publishers:
  - name: shop
    routing_key: orders
    count: 1000
    rate: 200/s
    persistent: true
    confirm: {strategy: async, window: 100}
    outbox: {store: durable, mark: on_confirm}

consumers:
  - name: worker
    queue: orders
    prefetch: 20
    ack: after_handler
    handler: {time: 2ms}

expect: {lost: 0}
