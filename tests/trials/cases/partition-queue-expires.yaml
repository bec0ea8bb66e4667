# A classic queue with x-expires of 4 s has its only consumer cut off for 22 s.
# RabbitMQ 4.2.5, 2 runs: lost 1182/1192, failed 0/1, duplicates 0/0. Each bound has its raw figures beside it.
duration: 34s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s}
network: {rtt: 200us}
exchanges: [{name: shop}]
bindings: [{source: shop, destination: orders, routing_key: orders}]
queues:
  - {name: orders, arguments: {x-expires: 4000}}
publishers:
  - {name: shop, routing_key: orders, rate: 50/s, count: 1400, size: 256, persistent: true, reconnect_interval: 500ms, node: node1, exchange: shop, confirm: {strategy: async, window: 5000}}
consumers:
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node2, prefetch: 20, handler: {time: 4ms}, failover: false}
faults:
  - {kind: partition, target: node2, at: 3s, for: 22s}
expect:
  lost: {min: 591, max: 2384}  # 1182, 1192
  confirmed_lost: {min: 591, max: 2384}  # 1182, 1192
  failed: {max: 4}  # 0, 1
  duplicates: {max: 3}  # 0, 0
  processed: {min: 104, max: 436}  # 218, 207
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {max: 4}  # 0, 1
  publishers.shop.longest_confirm_gap_ms: {max: 1954}  # 977, 71
  consumers.worker.latency_ms.p99: {max: 1864}  # 932, 67
