# A publisher without confirms is cut off from a classic queue for 20 s, and has its connection reset after 14 s.
# RabbitMQ 4.2.5, 2 runs: lost 278/280, failed 0/0, duplicates 0/0. Each bound has its raw figures beside it.
duration: 34s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s}
network: {rtt: 200us}
queues:
  - {name: orders}
publishers:
  - {name: shop, routing_key: orders, rate: 20/s, count: 560, size: 256, persistent: true, reconnect_interval: 500ms, node: node2, failover: false}
consumers:
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node1, prefetch: 20, handler: {time: 4ms}}
faults:
  - {kind: partition, target: node2, at: 3s, for: 20s}
  - {kind: connection_reset, target: shop, at: 17s, for: 0s}
expect:
  lost: {min: 139, max: 560}  # 278, 280
  confirmed_lost: 0  # 0, 0
  failed: 0  # 0, 0
  duplicates: {max: 3}  # 0, 0
  processed: {min: 140, max: 564}  # 282, 280
  pending: {max: 3}  # 0, 0
  consumers.worker.latency_ms.p99: {min: 3386, max: 13768}  # 6884, 6773
