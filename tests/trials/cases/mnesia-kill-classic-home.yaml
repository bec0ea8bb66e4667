# With Mnesia, a durable classic queue's node is killed. Its clients are on the other nodes.
# RabbitMQ 4.2.5, 2 runs: lost 0/0, failed 1146/901, duplicates 1/0, really down for 28/18 s. Each bound has its raw
# figures beside it.
duration: 32s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s, metadata_store: mnesia}
network: {rtt: 200us}
exchanges: [{name: shop}]
bindings: [{source: shop, destination: orders, routing_key: orders}]
queues:
  - {name: orders}
publishers:
  - {name: shop, routing_key: orders, rate: 50/s, count: 1300, size: 256, persistent: true, reconnect_interval: 500ms, node: node2, exchange: shop, confirm: {strategy: async, window: 5000}}
consumers:
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node3, prefetch: 20, handler: {time: 4ms}}
faults:
  - {kind: broker_kill, target: node1, at: 3s, for: 18s}
expect:
  lost: 0  # 0, 0
  confirmed_lost: 0  # 0, 0
  failed: {min: 451, max: 2292}  # 1146, 901
  duplicates: {max: 4}  # 1, 0
  processed: {min: 77, max: 798}  # 154, 399
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {min: 451, max: 2292}  # 1146, 901
  publishers.shop.longest_confirm_gap_ms: {max: 36198}  # 33, 18099
  consumers.worker.latency_ms.p99: {max: 1000}  # 35, 55
