name: auto-ack
description: The broker forgets a message as soon as it has sent it.
network: {rtt: 10ms}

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
    ack: no_ack
    handler: {time: 2ms}

expect: {lost: 0}
