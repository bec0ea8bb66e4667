# Messages with a TTL of 3 s wait in a classic queue while its only consumer is cut off for 18 s.
# RabbitMQ 4.2.5, 2 runs: lost 774/793, failed 0/0, duplicates 0/0. Each bound has its raw figures beside it.
duration: 32s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s}
network: {rtt: 200us}
queues:
  - {name: orders, arguments: {x-message-ttl: 3000}}
publishers:
  - {name: shop, routing_key: orders, rate: 50/s, count: 1300, size: 256, persistent: true, reconnect_interval: 500ms, node: node1, confirm: {strategy: async, window: 5000}}
consumers:
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node2, prefetch: 20, handler: {time: 4ms}}
faults:
  - {kind: partition, target: node2, at: 3s, for: 18s}
expect:
  lost: {min: 387, max: 1586}  # 774, 793
  confirmed_lost: {min: 387, max: 1586}  # 774, 793
  failed: {max: 3}  # 0, 0
  duplicates: {max: 3}  # 0, 0
  processed: {min: 254, max: 1052}  # 526, 507
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {max: 3}  # 0, 0
  publishers.shop.longest_confirm_gap_ms: {max: 1000}  # 70, 83
  consumers.worker.latency_ms.p99: {min: 1456, max: 5842}  # 2921, 2913
