# The node of a classic queue that is not durable stops cleanly. Its clients are on another node.
# RabbitMQ 4.2.5, 2 runs: lost 15/6, failed 352/394, duplicates 0/0, really down for 17/31 s. Each bound has its raw
# figures beside it.
duration: 32s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s}
network: {rtt: 200us}
exchanges: [{name: shop}]
bindings: [{source: shop, destination: orders, routing_key: orders}]
queues:
  - {name: orders, durable: false}
publishers:
  - {name: shop, routing_key: orders, rate: 50/s, count: 1300, size: 256, persistent: true, reconnect_interval: 500ms, node: node2, exchange: shop, confirm: {strategy: async, window: 5000}}
consumers:
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node2, prefetch: 20, handler: {time: 4ms}}
faults:
  - {kind: broker_restart, target: node1, at: 3s, for: 18s}
expect:
  lost: {min: 3, max: 30}  # 15, 6
  confirmed_lost: {min: 3, max: 30}  # 15, 6
  failed: {min: 176, max: 788}  # 352, 394
  duplicates: {max: 3}  # 0, 0
  processed: {min: 450, max: 1866}  # 933, 900
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {min: 176, max: 788}  # 352, 394
  publishers.shop.longest_confirm_gap_ms: {min: 3530, max: 15776}  # 7061, 7888
  consumers.worker.latency_ms.p99: {max: 1000}  # 85, 172
