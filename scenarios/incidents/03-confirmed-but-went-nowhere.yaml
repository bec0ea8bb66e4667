# The queue is bound only after 1 s. Until then the broker confirms messages that it drops.
# https://github.com/SpinGo/op-rabbit/issues/83
exchanges:
  - {name: orders, type: direct}
queues:
  - {name: billing}
bindings:
  - {source: orders, destination: billing, routing_key: created}
publishers:
  - name: shop
    exchange: orders
    routing_key: created
    rate: 10/s
    count: 30
    confirm: {strategy: async}
    retry: {max_attempts: 10, initial_interval: 200ms}
    mandatory: false
consumers:
  - {name: biller, queue: billing}
faults:
  - {kind: binding_added, target: billing, at: 1s}
expect: {confirmed: 30, confirmed_lost: 10}
