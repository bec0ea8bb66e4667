# A classic queue's node gets SIGSTOP for 16 s. Its clients move to the next node, and the publisher sends again.
# RabbitMQ 4.2.5, 2 runs: lost 0/0, failed 0/0, duplicates 533/51. Each bound has its raw figures beside it.
duration: 32s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s}
network: {rtt: 200us}
queues:
  - {name: orders}
publishers:
  - {name: shop, routing_key: orders, rate: 50/s, count: 1300, size: 256, persistent: true, reconnect_interval: 500ms, node: node1, confirm: {strategy: async, window: 5000}, retry: {max_attempts: 100, initial_interval: 500ms, multiplier: 1}}
consumers:
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node1, prefetch: 20, handler: {time: 4ms}}
faults:
  - {kind: broker_pause, target: node1, at: 3s, for: 16s}
expect:
  lost: 0  # 0, 0
  confirmed_lost: 0  # 0, 0
  failed: 0  # 0, 0
  duplicates: {min: 26, max: 1066}  # 533, 51
  processed: {min: 650, max: 2600}  # 1300, 1300
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {min: 200, max: 2384}  # 400, 1192
  publishers.shop.longest_confirm_gap_ms: {min: 8037, max: 32626}  # 16313, 16075
  consumers.worker.latency_ms.p99: {min: 7926, max: 32184}  # 16092, 15853
