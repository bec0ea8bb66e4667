# A mandatory message comes back before its ack, and the publisher sends it again.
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
    mandatory: true
    on_return: retry
consumers:
  - {name: biller, queue: billing}
faults:
  - {kind: binding_added, target: billing, at: 1s}
expect: {lost: 0, processed: 30, publishers.shop.returned: {min: 10}}
