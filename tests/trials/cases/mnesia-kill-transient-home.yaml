# With Mnesia, the node of a classic queue that is not durable is killed. Its clients are on another node.
# RabbitMQ 4.2.5, 2 runs: lost 27/28, failed 7/4, duplicates 0/0, really down for 20/17 s. Each bound has its raw
# figures beside it.
duration: 30s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s, metadata_store: mnesia}
network: {rtt: 200us}
exchanges: [{name: shop}]
bindings: [{source: shop, destination: orders, routing_key: orders}]
queues:
  - {name: orders, durable: false}
publishers:
  - {name: shop, routing_key: orders, rate: 50/s, count: 1200, size: 256, persistent: true, reconnect_interval: 500ms, node: node2, exchange: shop, confirm: {strategy: async, window: 5000}}
consumers:
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node2, prefetch: 20, handler: {time: 4ms}}
faults:
  - {kind: broker_kill, target: node1, at: 3s, for: 18s}
expect:
  lost: {min: 14, max: 56}  # 27, 28
  confirmed_lost: {min: 14, max: 56}  # 27, 28
  failed: {min: 1, max: 14}  # 7, 4
  duplicates: {max: 3}  # 0, 0
  processed: {min: 583, max: 2336}  # 1166, 1168
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {min: 1, max: 14}  # 7, 4
  publishers.shop.longest_confirm_gap_ms: {max: 1000}  # 139, 103
  consumers.worker.latency_ms.p99: {max: 1000}  # 65, 67
