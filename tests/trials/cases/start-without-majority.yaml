# All three nodes are killed, and one is started long before the others. It has a classic queue and its clients.
# RabbitMQ 4.2.5, 2 runs: lost 0/0, failed 0/0, duplicates 2/5. Each bound has its raw figures beside it.
duration: 50s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s}
network: {rtt: 200us}
queues:
  - {name: orders}
publishers:
  - {name: shop, routing_key: orders, rate: 50/s, count: 2200, size: 256, persistent: true, reconnect_interval: 500ms, node: node1, failover: false, confirm: {strategy: async, window: 5000}, retry: {max_attempts: 100, initial_interval: 500ms, multiplier: 1}}
consumers:
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node1, prefetch: 20, handler: {time: 4ms}, failover: false}
faults:
  - {kind: broker_kill, target: node1, at: 3s, for: 10s, name: together1}
  - {kind: broker_kill, target: node2, at: 3s, for: 34s, name: together2}
  - {kind: broker_kill, target: node3, at: 3s, for: 34s, name: together3}
expect:
  lost: 0  # 0, 0
  confirmed_lost: 0  # 0, 0
  failed: 0  # 0, 0
  duplicates: {max: 10}  # 2, 5
  processed: {min: 1100, max: 4400}  # 2200, 2200
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {max: 3}  # 0, 0
  publishers.shop.longest_confirm_gap_ms: {min: 15817, max: 71792}  # 35896, 31634
  consumers.worker.latency_ms.p99: {min: 15668, max: 70970}  # 35485, 31336
