name: delivery-limit-fixed
description: A message that reaches the delivery limit is parked.

queues:
  - name: orders
    arguments:
      x-queue-type: quorum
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
    handler: {time: 1ms, downstream: database, on_failure: nack_requeue}

downstreams:
  - {name: database, time: 1ms}

expect: {lost: 0}
