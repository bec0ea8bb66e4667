# A publisher that waits for each confirm starts on the only node that is up.
# RabbitMQ 4.2.5, 2 runs: lost 0/0, failed 2/2, duplicates 0/0. Each bound has its raw figures beside it.
duration: 48s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s}
network: {rtt: 200us}
queues:
  - {name: orders, arguments: {x-queue-type: quorum}}
publishers:
  - {name: shop, routing_key: orders, rate: 5/s, count: 180, size: 256, persistent: true, reconnect_interval: 500ms, node: node3, failover: false, start: 5s, confirm: {strategy: single}}
consumers:
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node3, prefetch: 20, handler: {time: 4ms}, failover: false}
faults:
  - {kind: broker_kill, target: node1, at: 2s, for: 36s, name: together1}
  - {kind: broker_kill, target: node2, at: 2s, for: 36s, name: together2}
expect:
  lost: 0  # 0, 0
  confirmed_lost: 0  # 0, 0
  failed: {max: 5}  # 2, 2
  duplicates: {max: 3}  # 0, 0
  processed: {min: 89, max: 356}  # 178, 178
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {max: 5}  # 2, 2
  publishers.shop.longest_confirm_gap_ms: {max: 1000}  # 212, 88
  consumers.worker.latency_ms.p99: {min: 15359, max: 73564}  # 30719, 36782
