# A publisher with transactions of 50 is cut off from its classic queue for 21 s, and tries again.
# RabbitMQ 4.2.5, 2 runs: lost 0/0, failed 0/0, duplicates 50/50. Each bound has its raw figures beside it.
duration: 38s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s}
network: {rtt: 200us}
queues:
  - {name: orders}
publishers:
  - {name: shop, routing_key: orders, rate: 50/s, count: 1500, size: 256, persistent: true, reconnect_interval: 500ms, node: node3, confirm: {strategy: transaction, window: 50}, retry: {max_attempts: 100, initial_interval: 500ms, multiplier: 1}}
consumers:
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node1, prefetch: 20, handler: {time: 4ms}}
faults:
  - {kind: partition, target: node3, at: 3500ms, for: 21s}
expect:
  lost: 0  # 0, 0
  confirmed_lost: 0  # 0, 0
  failed: 0  # 0, 0
  duplicates: {min: 25, max: 100}  # 50, 50
  processed: {min: 750, max: 3000}  # 1500, 1500
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {max: 3}  # 0, 0
  publishers.shop.longest_confirm_gap_ms: {min: 10878, max: 45088}  # 21757, 22544
  consumers.worker.latency_ms.p99: {min: 10750, max: 44574}  # 21501, 22287
