# A node is killed and started again while it is cut off. It has a classic queue and its clients.
# RabbitMQ 4.2.5, 2 runs: lost 0/0, failed 0/0, duplicates 1/1. Each bound has its raw figures beside it.
duration: 46s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s, leaders: {orders: node3}}
network: {rtt: 200us}
queues:
  - {name: orders}
publishers:
  - {name: shop, routing_key: orders, rate: 50/s, count: 2000, size: 256, persistent: true, reconnect_interval: 500ms, node: node3, failover: false, confirm: {strategy: async, window: 5000}, retry: {max_attempts: 100, initial_interval: 500ms, multiplier: 1}}
consumers:
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node3, prefetch: 20, handler: {time: 4ms}, failover: false}
faults:
  - {kind: partition, target: node3, at: 2s, for: 32s}
  - {kind: broker_kill, target: node3, at: 4s, for: 10s}
expect:
  lost: 0  # 0, 0
  confirmed_lost: 0  # 0, 0
  failed: 0  # 0, 0
  duplicates: {max: 4}  # 1, 1
  processed: {min: 1000, max: 4000}  # 2000, 2000
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {max: 3}  # 0, 0
  publishers.shop.longest_confirm_gap_ms: {min: 16346, max: 66416}  # 32692, 33208
  consumers.worker.latency_ms.p99: {min: 16173, max: 65716}  # 32346, 32858
