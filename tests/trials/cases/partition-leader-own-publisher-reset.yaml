# A quorum queue's leader is cut off for 20 s, and a publisher without confirms on its node has its connection reset.
# RabbitMQ 4.2.5, 2 runs: lost 148/147, failed 0/0, duplicates 0/0. Each bound has its raw figures beside it.
duration: 32s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s}
network: {rtt: 200us}
queues:
  - {name: orders, arguments: {x-queue-type: quorum}}
publishers:
  - {name: shop, routing_key: orders, rate: 50/s, count: 1300, size: 256, persistent: true, reconnect_interval: 500ms, node: node1, failover: false}
consumers:
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node2, prefetch: 20, handler: {time: 4ms}}
faults:
  - {kind: partition, target: node1, at: 3s, for: 20s}
  - {kind: connection_reset, target: shop, at: 6s, for: 0s}
expect:
  lost: {min: 74, max: 296}  # 148, 147
  confirmed_lost: 0  # 0, 0
  failed: 0  # 0, 0
  duplicates: {max: 3}  # 0, 0
  processed: {min: 576, max: 2306}  # 1152, 1153
  pending: {max: 3}  # 0, 0
  consumers.worker.latency_ms.p99: {min: 8842, max: 35478}  # 17739, 17685
