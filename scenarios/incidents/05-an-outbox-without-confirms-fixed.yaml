# A row is marked on its confirm. One that times out is sent again, which may duplicate it.
queues:
  - {name: orders}
publishers:
  - name: relay
    routing_key: orders
    persistent: true
    rate: 10/s
    count: 2000
    outbox: {store: durable, mark: on_confirm, resend_every: 30s}
    confirm: {strategy: async, timeout: 10s}
consumers:
  - {name: worker, queue: orders}
faults:
  - {kind: black_hole, target: relay, at: 10s, for: 150s}
expect: {lost: 0, processed: 2000, publishers.relay.outbox_resends: {min: 1}}
