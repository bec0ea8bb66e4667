# A node with a memory alarm is cut off. The clients use the other two.
# RabbitMQ 4.2.5, 2 runs: lost 0/0, failed 0/0, duplicates 0/0. Each bound has its raw figures beside it.
duration: 34s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s}
network: {rtt: 200us}
queues:
  - {name: orders, arguments: {x-queue-type: quorum}}
publishers:
  - {name: shop, routing_key: orders, rate: 50/s, count: 1400, size: 256, persistent: true, reconnect_interval: 500ms, node: node1, confirm: {strategy: async, window: 5000}}
consumers:
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node2, prefetch: 20, handler: {time: 4ms}}
faults:
  - {kind: memory_alarm, target: node3, at: 2s, for: 26s}
  - {kind: partition, target: node3, at: 4s, for: 20s}
expect:
  lost: 0  # 0, 0
  confirmed_lost: 0  # 0, 0
  failed: {max: 3}  # 0, 0
  duplicates: {max: 3}  # 0, 0
  processed: {min: 700, max: 2800}  # 1400, 1400
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {max: 3}  # 0, 0
  publishers.shop.longest_confirm_gap_ms: {min: 5829, max: 23584}  # 11659, 11792
  consumers.worker.latency_ms.p99: {min: 5719, max: 23216}  # 11439, 11608
