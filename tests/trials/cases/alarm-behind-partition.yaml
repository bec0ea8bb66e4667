# A node that is cut off gets a memory alarm, which outlasts the partition.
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
  - {kind: partition, target: node3, at: 2s, for: 16s}
  - {kind: memory_alarm, target: node3, at: 5s, for: 20s}
expect:
  lost: 0  # 0, 0
  confirmed_lost: 0  # 0, 0
  failed: {max: 3}  # 0, 0
  duplicates: {max: 3}  # 0, 0
  processed: {max: 2800}  # 0, 1400
  pending: {max: 2800}  # 1400, 0
  publishers.shop.nacked: {max: 3}  # 0, 0
  publishers.shop.longest_confirm_gap_ms: {max: 11072}  # 0, 5536
  consumers.worker.latency_ms.p99: {max: 10624}  # 0, 5312
