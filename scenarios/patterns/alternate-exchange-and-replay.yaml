# While the binding is missing, a fanout alternate exchange keeps a backup and warns. After the repair an operator
# replays the backup, to the exchange and with the key that each message first had.
exchanges:
  - {name: orders, type: direct, arguments: {alternate-exchange: unrouted}}
  - {name: unrouted, type: fanout}
queues: [{name: billing}, {name: backup}, {name: warning}]
bindings:
  - {source: orders, destination: billing, routing_key: created}
  - {source: unrouted, destination: backup}
  - {source: unrouted, destination: warning}
publishers:
  - {name: shop, exchange: orders, routing_key: created, rate: 10/s, count: 100, mandatory: true, confirm: {strategy: async}}
consumers:
  - {name: biller, queue: billing}
  - {name: pager, queue: warning}
  - {name: operator, queue: backup, start: 60s, handler: {publish: {confirm: true}}}
faults:
  - {kind: binding_removed, target: billing, at: 2s, for: 3s}
expect:
  processed: 100
  duplicates: 0
  publishers.shop.returned: 0
  consumers.biller.processed: 100
  consumers.pager.processed: 30
  consumers.operator.republished: 30
