# A message without a route comes back and is then acknowledged. The publisher knows, so it has failed and is not lost.
exchanges:
  - {name: orders, type: direct}
queues:
  - {name: billing}
bindings:
  - {source: orders, destination: billing, routing_key: created}
publishers:
  - name: shop
    exchange: orders
    count: 100
    mandatory: true
    confirm: {strategy: async}
    classes:
      - {name: good, count: 9, routing_key: created}
      - {name: misspelt, count: 1, routing_key: craeted}
consumers:
  - {name: biller, queue: billing}
expect: {processed: 90, lost: 0, failed_by_cause.unroutable: 10, publishers.shop.returned: 10}
