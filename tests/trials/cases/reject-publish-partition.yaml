# A publisher on a follower is cut off for 12 s from a quorum queue with reject-publish and a limit of 100.
# RabbitMQ 4.2.5, 2 runs: lost 0/0, failed 439/447, duplicates 0/0. Each bound has its raw figures beside it.
duration: 28s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s}
network: {rtt: 200us}
queues:
  - {name: orders, arguments: {x-queue-type: quorum, x-max-length: 100, x-overflow: reject-publish}}
publishers:
  - {name: shop, routing_key: orders, rate: 50/s, count: 1100, size: 256, persistent: true, reconnect_interval: 500ms, node: node3, confirm: {strategy: async, window: 5000}}
consumers:
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node2, prefetch: 20, handler: {time: 10ms}}
faults:
  - {kind: partition, target: node3, at: 3s, for: 12s}
expect:
  lost: 0  # 0, 0
  confirmed_lost: 0  # 0, 0
  failed: {min: 220, max: 894}  # 439, 447
  duplicates: {max: 3}  # 0, 0
  processed: {min: 327, max: 1322}  # 661, 653
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {min: 220, max: 894}  # 439, 447
  publishers.shop.longest_confirm_gap_ms: {min: 6125, max: 24862}  # 12250, 12431
  consumers.worker.latency_ms.p99: {min: 6096, max: 24744}  # 12193, 12372
