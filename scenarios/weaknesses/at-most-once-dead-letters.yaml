name: at-most-once-dead-letters
description: Rejected messages are dead-lettered in the default way, without a confirm.
broker: {fsync: 2ms}

queues:
  - name: orders
    arguments:
      x-queue-type: quorum
      x-dead-letter-exchange: ""
      x-dead-letter-routing-key: parked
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
    handler: {time: 2ms, failure_rate: 0.01, on_failure: reject}

expect: {lost: 0}
