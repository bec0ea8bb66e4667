# A publisher with transactions of 10 is on a follower that is cut off for 18 s.
# RabbitMQ 4.2.5, 2 runs: lost 0/0, failed 0/0, duplicates 0/0. Each bound has its raw figures beside it.
duration: 32s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s}
network: {rtt: 200us}
queues:
  - {name: orders, arguments: {x-queue-type: quorum}}
publishers:
  - {name: shop, routing_key: orders, rate: 50/s, count: 1300, size: 256, persistent: true, reconnect_interval: 500ms, node: node3, confirm: {strategy: transaction, window: 10}, retry: {max_attempts: 100, initial_interval: 500ms, multiplier: 1}}
consumers:
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node1, prefetch: 20, handler: {time: 4ms}}
faults:
  - {kind: partition, target: node3, at: 3s, for: 18s}
expect:
  lost: 0  # 0, 0
  confirmed_lost: 0  # 0, 0
  failed: 0  # 0, 0
  duplicates: {max: 3}  # 0, 0
  processed: {min: 650, max: 2600}  # 1300, 1300
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {max: 3}  # 0, 0
  publishers.shop.longest_confirm_gap_ms: {min: 9202, max: 37220}  # 18610, 18404
  consumers.worker.latency_ms.p99: {min: 9103, max: 36792}  # 18396, 18206
