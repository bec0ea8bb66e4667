# A follower with a publisher without confirms and a consumer gets SIGSTOP for 6 s.
# RabbitMQ 4.2.5, 2 runs: lost 1/0, failed 0/0, duplicates 0/0. Each bound has its raw figures beside it.
duration: 20s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s}
network: {rtt: 200us}
queues:
  - {name: orders, arguments: {x-queue-type: quorum}}
publishers:
  - {name: shop, routing_key: orders, rate: 50/s, count: 700, size: 256, persistent: true, reconnect_interval: 500ms, node: node3}
consumers:
  - {name: near, queue: orders, reconnect_interval: 500ms, node: node3, prefetch: 20, handler: {time: 4ms}}
  - {name: far, queue: orders, reconnect_interval: 500ms, node: node2, prefetch: 20, handler: {time: 4ms}}
faults:
  - {kind: broker_pause, target: node3, at: 3s, for: 6s}
expect:
  lost: {max: 4}  # 1, 0
  confirmed_lost: 0  # 0, 0
  failed: 0  # 0, 0
  duplicates: {max: 3}  # 0, 0
  processed: {min: 350, max: 1400}  # 699, 700
  pending: {max: 3}  # 0, 0
  consumers.near.latency_ms.p99: {min: 2997, max: 12026}  # 5994, 6013
  consumers.near.processed: {min: 165, max: 690}  # 345, 330
  consumers.far.latency_ms.p99: {min: 2966, max: 11960}  # 5932, 5980
  consumers.far.processed: {min: 177, max: 740}  # 354, 370
