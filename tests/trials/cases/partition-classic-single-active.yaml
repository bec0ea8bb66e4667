# The single active consumer of a classic queue is cut off for 18 s, and another stands by.
# RabbitMQ 4.2.5, 2 runs: lost 0/0, failed 0/0, duplicates 1/2. Each bound has its raw figures beside it.
duration: 30s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s}
network: {rtt: 200us}
queues:
  - {name: orders, arguments: {x-single-active-consumer: true}}
publishers:
  - {name: shop, routing_key: orders, rate: 50/s, count: 1200, size: 256, persistent: true, reconnect_interval: 500ms, node: node1, confirm: {strategy: async, window: 5000}}
consumers:
  - {name: first, queue: orders, reconnect_interval: 500ms, node: node3, prefetch: 20, handler: {time: 4ms}}
  - {name: second, queue: orders, reconnect_interval: 500ms, node: node2, prefetch: 20, handler: {time: 4ms}, start: 1s}
faults:
  - {kind: partition, target: node3, at: 3s, for: 18s}
expect:
  lost: 0  # 0, 0
  confirmed_lost: 0  # 0, 0
  failed: {max: 3}  # 0, 0
  duplicates: {max: 5}  # 1, 2
  processed: {min: 600, max: 2400}  # 1200, 1200
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {max: 3}  # 0, 0
  publishers.shop.longest_confirm_gap_ms: {max: 1000}  # 112, 114
  consumers.first.latency_ms.p99: {max: 1000}  # 82, 37
  consumers.first.processed: {min: 76, max: 304}  # 152, 152
  consumers.second.latency_ms.p99: {min: 4220, max: 16960}  # 8441, 8480
  consumers.second.processed: {min: 524, max: 2096}  # 1048, 1048
