# A quorum queue's leader is cut off for 2 s. A publisher without confirms on another node has its connection reset
# meanwhile.
# RabbitMQ 4.2.5, 2 runs: lost 1/1, failed 0/0, duplicates 0/0. Each bound has its raw figures beside it.
duration: 16s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s}
network: {rtt: 200us}
queues:
  - {name: orders, arguments: {x-queue-type: quorum}}
publishers:
  - {name: shop, routing_key: orders, rate: 50/s, count: 500, size: 256, persistent: true, reconnect_interval: 500ms, node: node2, failover: false}
consumers:
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node3, prefetch: 20, handler: {time: 4ms}}
faults:
  - {kind: partition, target: node1, at: 3s, for: 2s}
  - {kind: connection_reset, target: shop, at: 4.5s, for: 0s}
expect:
  lost: {max: 4}  # 1, 1
  confirmed_lost: 0  # 0, 0
  failed: 0  # 0, 0
  duplicates: {max: 3}  # 0, 0
  processed: {min: 250, max: 998}  # 499, 499
  pending: {max: 3}  # 0, 0
  consumers.worker.latency_ms.p99: {min: 1569, max: 6420}  # 3138, 3210
