# A classic queue's only consumer has a full prefetch when it is cut off for 18 s.
# RabbitMQ 4.2.5, 2 runs: lost 0/0, failed 0/0, duplicates 40/40. Each bound has its raw figures beside it.
duration: 34s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s}
network: {rtt: 200us}
queues:
  - {name: orders}
publishers:
  - {name: shop, routing_key: orders, rate: 40/s, count: 480, size: 256, persistent: true, reconnect_interval: 500ms, node: node1, confirm: {strategy: async, window: 5000}}
consumers:
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node3, prefetch: 40, handler: {time: 40ms}}
faults:
  - {kind: partition, target: node3, at: 6s, for: 18s}
expect:
  lost: 0  # 0, 0
  confirmed_lost: 0  # 0, 0
  failed: {max: 3}  # 0, 0
  duplicates: {min: 20, max: 80}  # 40, 40
  processed: {min: 197, max: 796}  # 393, 398
  pending: {min: 41, max: 174}  # 87, 82
  publishers.shop.nacked: {max: 3}  # 0, 0
  publishers.shop.longest_confirm_gap_ms: {max: 1000}  # 54, 89
  consumers.worker.latency_ms.p99: {min: 12002, max: 48390}  # 24195, 24005
