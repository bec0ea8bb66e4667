# A publisher that gives each confirm 2 s and tries again is cut off from a classic queue for 5 s.
# RabbitMQ 4.2.5, 2 runs: lost 0/0, failed 0/0, duplicates 102/100. Each bound has its raw figures beside it.
duration: 22s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s}
network: {rtt: 200us}
queues:
  - {name: orders}
publishers:
  - {name: shop, routing_key: orders, rate: 50/s, count: 800, size: 256, persistent: true, reconnect_interval: 500ms, node: node2, confirm: {strategy: async, window: 50, timeout: 2s}, retry: {max_attempts: 100, initial_interval: 500ms, multiplier: 1}}
consumers:
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node1, prefetch: 20, handler: {time: 4ms}}
faults:
  - {kind: partition, target: node2, at: 3s, for: 5s}
expect:
  lost: 0  # 0, 0
  confirmed_lost: 0  # 0, 0
  failed: 0  # 0, 0
  duplicates: {min: 50, max: 204}  # 102, 100
  processed: {min: 400, max: 1600}  # 800, 800
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {max: 3}  # 0, 0
  publishers.shop.longest_confirm_gap_ms: {min: 3477, max: 14112}  # 7056, 6955
  consumers.worker.latency_ms.p99: {min: 3197, max: 13062}  # 6395, 6531
