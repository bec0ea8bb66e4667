# A publisher with transactions of 10 is cut off from its classic queue for 20 s, and tries again.
# RabbitMQ 4.2.5, 2 runs: lost 0/0, failed 0/0, duplicates 10/10. Each bound has its raw figures beside it.
duration: 36s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s}
network: {rtt: 200us}
queues:
  - {name: orders}
publishers:
  - {name: shop, routing_key: orders, rate: 50/s, count: 1500, size: 256, persistent: true, reconnect_interval: 500ms, node: node2, confirm: {strategy: transaction, window: 10}, retry: {max_attempts: 100, initial_interval: 500ms, multiplier: 1}}
consumers:
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node1, prefetch: 20, handler: {time: 4ms}}
faults:
  - {kind: partition, target: node2, at: 3s, for: 20s}
expect:
  lost: 0  # 0, 0
  confirmed_lost: 0  # 0, 0
  failed: 0  # 0, 0
  duplicates: {min: 5, max: 20}  # 10, 10
  processed: {min: 750, max: 3000}  # 1500, 1500
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {max: 3}  # 0, 0
  publishers.shop.longest_confirm_gap_ms: {min: 10210, max: 42114}  # 21057, 20420
  consumers.worker.latency_ms.p99: {min: 10108, max: 41716}  # 20858, 20217
