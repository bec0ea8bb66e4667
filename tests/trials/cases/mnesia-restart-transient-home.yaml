# With Mnesia, the node of a classic queue that is not durable stops cleanly. Its clients are on another node.
# RabbitMQ 4.2.5, 2 runs: lost 19/19, failed 10/9, duplicates 0/0, really down for 26/25 s. Each bound has its raw
# figures beside it.
duration: 32s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s, metadata_store: mnesia}
network: {rtt: 200us}
exchanges: [{name: shop}]
bindings: [{source: shop, destination: orders, routing_key: orders}]
queues:
  - {name: orders, durable: false}
publishers:
  - {name: shop, routing_key: orders, rate: 50/s, count: 1300, size: 256, persistent: true, reconnect_interval: 500ms, node: node2, exchange: shop, confirm: {strategy: async, window: 5000}}
consumers:
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node3, prefetch: 20, handler: {time: 4ms}}
faults:
  - {kind: broker_restart, target: node1, at: 3s, for: 22s}
expect:
  lost: {min: 10, max: 38}  # 19, 19
  confirmed_lost: {min: 10, max: 38}  # 19, 19
  failed: {min: 5, max: 20}  # 10, 9
  duplicates: {max: 3}  # 0, 0
  processed: {min: 636, max: 2544}  # 1271, 1272
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {min: 5, max: 20}  # 10, 9
  publishers.shop.longest_confirm_gap_ms: {max: 1000}  # 228, 186
  consumers.worker.latency_ms.p99: {max: 1000}  # 93, 75
