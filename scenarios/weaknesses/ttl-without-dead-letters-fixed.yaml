name: ttl-without-dead-letters-fixed
description: Expired messages are parked.

queues:
  - name: orders
    arguments:
      x-queue-type: quorum
      x-message-ttl: 120000
      x-dead-letter-exchange: ""
      x-dead-letter-routing-key: parked
      x-dead-letter-strategy: at-least-once
      x-overflow: reject-publish
  - {name: parked, arguments: {x-queue-type: quorum}}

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
