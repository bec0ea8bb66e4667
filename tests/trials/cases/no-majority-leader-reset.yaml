# Both followers are killed. A publisher without confirms on the leader then has its connection reset.
# RabbitMQ 4.2.5, 2 runs: lost 51/2, failed 0/0, duplicates 0/0. Each bound has its raw figures beside it.
duration: 38s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s}
network: {rtt: 200us}
queues:
  - {name: orders, arguments: {x-queue-type: quorum}}
publishers:
  - {name: shop, routing_key: orders, rate: 50/s, count: 1600, size: 256, persistent: true, reconnect_interval: 500ms, node: node1, failover: false}
consumers:
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node1, prefetch: 20, handler: {time: 4ms}, failover: false}
faults:
  - {kind: broker_kill, target: node2, at: 3s, for: 22s, name: together1}
  - {kind: broker_kill, target: node3, at: 3s, for: 22s, name: together2}
  - {kind: connection_reset, target: shop, at: 9s, for: 0s}
expect:
  lost: {max: 102}  # 51, 2
  confirmed_lost: 0  # 0, 0
  failed: 0  # 0, 0
  duplicates: {max: 3}  # 0, 0
  processed: {min: 775, max: 3196}  # 1549, 1598
  pending: {max: 3}  # 0, 0
  consumers.worker.latency_ms.p99: {min: 11915, max: 51990}  # 25995, 23830
