# An alternate exchange catches what no binding matches, and keeps it in a queue.
exchanges:
  - {name: orders, type: topic}
  - {name: billing, type: direct, arguments: {alternate-exchange: unmatched}}
  - {name: unmatched, type: fanout}
queues:
  - {name: outbound}
  - {name: invoices}
  - {name: unmatched}
bindings:
  - {source: orders, destination: outbound, routing_key: "order.*"}
  - {source: billing, destination: invoices, routing_key: order.created}
  - {source: unmatched, destination: unmatched}
parameters:
  - name: to-billing
    component: shovel
    value: {src-queue: outbound, dest-exchange: billing, ack-mode: on-confirm}
publishers:
  - name: shop
    exchange: orders
    rate: 10/s
    count: 100
    persistent: true
    mandatory: true
    confirm: {strategy: async}
    classes:
      - {name: created, routing_key: order.created, count: 4}
      - {name: refunded, routing_key: order.refunded, count: 1}
consumers:
  - {name: biller, queue: invoices}
expect: {processed: 80, parked: 20, lost: 0}
