# A node is killed and started again while it is cut off. It has a classic queue and its clients.
# RabbitMQ 4.2.5, 2 runs: lost 0/0, failed 0/0, duplicates 0/2. Each bound has its raw figures beside it.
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
  duplicates: {max: 5}  # 0, 2
  processed: {min: 736, max: 3988}  # 1472, 1994
  pending: {min: 3, max: 1056}  # 528, 6
  publishers.shop.nacked: {max: 3}  # 0, 0
  publishers.shop.longest_confirm_gap_ms: {min: 17387, max: 74254}  # 37127, 34774
  consumers.worker.latency_ms.p99: {min: 17200, max: 73388}  # 36694, 34401
