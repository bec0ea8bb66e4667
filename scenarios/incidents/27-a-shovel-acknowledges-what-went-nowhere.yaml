# The destination confirms messages that no binding matches, so even an on-confirm shovel acknowledges them.
# https://github.com/rabbitmq/rabbitmq-server/issues/16993
exchanges:
  - {name: orders, type: topic}
  - {name: billing, type: direct}
queues:
  - {name: outbound}
  - {name: invoices}
bindings:
  - {source: orders, destination: outbound, routing_key: "order.*"}
  - {source: billing, destination: invoices, routing_key: order.created}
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
expect: {processed: 80, confirmed_lost: 20, lost_by_cause.republish_unroutable: 20}
