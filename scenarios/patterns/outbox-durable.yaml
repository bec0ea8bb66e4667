# The broker is down, and then the publisher crashes. What waited in its table is sent after the restart.
queues:
  - {name: orders}
publishers:
  - name: shop
    routing_key: orders
    persistent: true
    rate: 10/s
    count: 100
    confirm: {strategy: async}
    while_disconnected: fail
    outbox: {store: durable, resend_every: 2s}
consumers:
  - {name: biller, queue: orders}
faults:
  - {kind: broker_restart, at: 1.95s, for: 5s}
  - {kind: publisher_crash, at: 3.95s, for: 1s}
expect: {lost: 0, processed: 90, not_produced: 10}
