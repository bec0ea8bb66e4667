# A consumer of a quorum queue crashes while its node is cut off for 3 s, and starts again there.
# RabbitMQ 4.2.5, 2 runs: lost 0/0, failed 0/0, duplicates 0/0. Each bound has its raw figures beside it.
duration: 20s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s}
network: {rtt: 200us}
queues:
  - {name: orders, arguments: {x-queue-type: quorum}}
publishers:
  - {name: shop, routing_key: orders, rate: 50/s, count: 700, size: 256, persistent: true, reconnect_interval: 500ms, node: node1, confirm: {strategy: async, window: 5000}}
consumers:
  - {name: near, queue: orders, reconnect_interval: 500ms, node: node3, prefetch: 50, handler: {time: 4ms}}
  - {name: far, queue: orders, reconnect_interval: 500ms, node: node2, prefetch: 50, handler: {time: 4ms}}
faults:
  - {kind: partition, target: node3, at: 3s, for: 3s}
  - {kind: consumer_crash, target: near, at: 4s, for: 1s}
expect:
  lost: 0  # 0, 0
  confirmed_lost: 0  # 0, 0
  failed: {max: 3}  # 0, 0
  duplicates: {max: 3}  # 0, 0
  processed: {min: 350, max: 1400}  # 700, 700
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {max: 3}  # 0, 0
  publishers.shop.longest_confirm_gap_ms: {max: 1000}  # 298, 68
  consumers.near.latency_ms.p99: {max: 1000}  # 236, 89
  consumers.near.processed: {min: 135, max: 544}  # 272, 270
  consumers.far.latency_ms.p99: {min: 1500, max: 6332}  # 3000, 3166
  consumers.far.processed: {min: 214, max: 860}  # 428, 430
