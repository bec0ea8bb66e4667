# The leader and one follower are killed. A publisher without confirms on the third node then has its connection reset.
# RabbitMQ 4.2.5, 2 runs: lost 294/299, failed 0/0, duplicates 0/0. Each bound has its raw figures beside it.
duration: 38s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s}
network: {rtt: 200us}
queues:
  - {name: orders, arguments: {x-queue-type: quorum}}
publishers:
  - {name: shop, routing_key: orders, rate: 50/s, count: 1600, size: 256, persistent: true, reconnect_interval: 500ms, node: node3, failover: false}
consumers:
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node3, prefetch: 20, handler: {time: 4ms}, failover: false}
faults:
  - {kind: broker_kill, target: node1, at: 3s, for: 22s, name: together1}
  - {kind: broker_kill, target: node2, at: 3s, for: 22s, name: together2}
  - {kind: connection_reset, target: shop, at: 9s, for: 0s}
expect:
  lost: {min: 147, max: 598}  # 294, 299
  confirmed_lost: 0  # 0, 0
  failed: 0  # 0, 0
  duplicates: {max: 3}  # 0, 0
  processed: {min: 651, max: 2612}  # 1306, 1301
  pending: {max: 3}  # 0, 0
  consumers.worker.latency_ms.p99: {min: 6870, max: 41968}  # 13740, 20984
