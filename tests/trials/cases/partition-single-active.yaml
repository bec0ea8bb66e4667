# The single active consumer of a quorum queue is cut off for 18 s, and another stands by.
# RabbitMQ 4.2.5, 2 runs: lost 0/0, failed 0/0, duplicates 0/3. Each bound has its raw figures beside it.
duration: 30s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s}
network: {rtt: 200us}
queues:
  - {name: orders, arguments: {x-queue-type: quorum, x-single-active-consumer: true}}
publishers:
  - {name: shop, routing_key: orders, rate: 50/s, count: 1200, size: 256, persistent: true, reconnect_interval: 500ms, node: node2, confirm: {strategy: async, window: 5000}}
consumers:
  - {name: first, queue: orders, reconnect_interval: 500ms, node: node3, prefetch: 20, handler: {time: 4ms}}
  - {name: second, queue: orders, reconnect_interval: 500ms, node: node2, prefetch: 20, handler: {time: 4ms}, start: 1s}
faults:
  - {kind: partition, target: node3, at: 3s, for: 18s}
expect:
  lost: 0  # 0, 0
  confirmed_lost: 0  # 0, 0
  failed: {max: 3}  # 0, 0
  duplicates: {max: 6}  # 0, 3
  processed: {min: 600, max: 2400}  # 1200, 1200
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {max: 3}  # 0, 0
  publishers.shop.longest_confirm_gap_ms: {max: 1000}  # 272, 92
  consumers.first.latency_ms.p99: {max: 1000}  # 88, 143
  consumers.first.processed: {min: 77, max: 318}  # 153, 159
  consumers.second.latency_ms.p99: {min: 4213, max: 17980}  # 8427, 8990
  consumers.second.processed: {min: 521, max: 2094}  # 1047, 1041
