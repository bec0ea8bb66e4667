# A durable classic queue's node stops cleanly. Its clients are on the other nodes.
# RabbitMQ 4.2.5, 2 runs: lost 0/0, failed 1065/1145, duplicates 1/1, really down for 20/29 s. Each bound has its raw
# figures beside it.
duration: 32s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s}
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
  - {kind: broker_restart, target: node1, at: 3s, for: 18s}
expect:
  lost: 0  # 0, 0
  confirmed_lost: 0  # 0, 0
  failed: {min: 533, max: 2290}  # 1065, 1145
  duplicates: {max: 4}  # 1, 1
  processed: {min: 78, max: 470}  # 235, 155
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {min: 533, max: 2290}  # 1065, 1145
  publishers.shop.longest_confirm_gap_ms: {max: 42856}  # 21428, 48
  consumers.worker.latency_ms.p99: {max: 1000}  # 295, 60
