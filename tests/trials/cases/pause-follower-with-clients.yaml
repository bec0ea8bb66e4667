# A follower with a publisher without confirms and a busy consumer gets SIGSTOP for 16 s.
# RabbitMQ 4.2.5, 2 runs: lost 191/151, failed 0/0, duplicates 20/19. Each bound has its raw figures beside it.
duration: 30s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s}
network: {rtt: 200us}
queues:
  - {name: orders, arguments: {x-queue-type: quorum}}
publishers:
  - {name: shop, routing_key: orders, rate: 50/s, count: 1200, size: 256, persistent: true, reconnect_interval: 500ms, node: node3}
  - {name: other, routing_key: orders, rate: 50/s, count: 1200, size: 256, persistent: true, reconnect_interval: 500ms, node: node1, confirm: {strategy: async, window: 5000}}
consumers:
  - {name: near, queue: orders, reconnect_interval: 500ms, node: node3, prefetch: 20, handler: {time: 50ms}}
  - {name: far, queue: orders, reconnect_interval: 500ms, node: node2, prefetch: 20, handler: {time: 4ms}}
faults:
  - {kind: broker_pause, target: node3, at: 3s, for: 16s}
expect:
  lost: {min: 76, max: 382}  # 191, 151
  confirmed_lost: 0  # 0, 0
  failed: {max: 3}  # 0, 0
  duplicates: {min: 10, max: 40}  # 20, 19
  processed: {min: 1105, max: 4498}  # 2209, 2249
  pending: {max: 3}  # 0, 0
  publishers.other.nacked: {max: 3}  # 0, 0
  publishers.other.longest_confirm_gap_ms: {max: 1000}  # 118, 89
  consumers.near.latency_ms.p99: {min: 513, max: 19024}  # 1027, 9512
  consumers.near.processed: {min: 210, max: 848}  # 419, 424
  consumers.far.latency_ms.p99: {max: 31686}  # 359, 15843
  consumers.far.processed: {min: 895, max: 3650}  # 1790, 1825
