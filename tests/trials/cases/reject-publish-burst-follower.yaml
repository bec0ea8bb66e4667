# Bursts of 600 with a window of 100 come from a follower's node to a quorum queue with reject-publish and a limit of
# 50.
# RabbitMQ 4.2.5, 2 runs: lost 0/0, failed 1455/1377, duplicates 0/0. Each bound has its raw figures beside it.
duration: 14s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s}
network: {rtt: 200us}
queues:
  - {name: orders, arguments: {x-queue-type: quorum, x-max-length: 50, x-overflow: reject-publish}}
publishers:
  - {name: shop, routing_key: orders, rate: {burst: {size: 600, every: 3s}}, count: 1800, size: 256, persistent: true, reconnect_interval: 500ms, node: node2, confirm: {strategy: async, window: 100}}
consumers:
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node3, prefetch: 20, handler: {time: 10ms}}
expect:
  lost: 0  # 0, 0
  confirmed_lost: 0  # 0, 0
  failed: {min: 689, max: 2910}  # 1455, 1377
  duplicates: 0  # 0, 0
  processed: {min: 173, max: 846}  # 345, 423
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {min: 689, max: 2910}  # 1455, 1377
  publishers.shop.longest_confirm_gap_ms: {min: 1475, max: 5954}  # 2977, 2951
  consumers.worker.latency_ms.p99: {min: 734, max: 3930}  # 1468, 1965
  queues.orders.max_depth: {min: 57, max: 232}  # 114, 116
