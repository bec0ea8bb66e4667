# A quorum queue's only consumer starts on a node that has been cut off, and may move to another.
# RabbitMQ 4.2.5, 2 runs: lost 0/0, failed 0/0, duplicates 0/0. Each bound has its raw figures beside it.
duration: 52s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s}
network: {rtt: 200us}
queues:
  - {name: orders, arguments: {x-queue-type: quorum}}
publishers:
  - {name: shop, routing_key: orders, rate: 50/s, count: 2300, size: 256, persistent: true, reconnect_interval: 500ms, node: node2, confirm: {strategy: async, window: 5000}}
consumers:
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node3, prefetch: 20, handler: {time: 4ms}, start: 14s}
faults:
  - {kind: partition, target: node3, at: 1s, for: 46s}
expect:
  lost: 0  # 0, 0
  confirmed_lost: 0  # 0, 0
  failed: {max: 3}  # 0, 0
  duplicates: {max: 3}  # 0, 0
  processed: {min: 1150, max: 4600}  # 2300, 2300
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {max: 3}  # 0, 0
  publishers.shop.longest_confirm_gap_ms: {max: 1000}  # 100, 87
  consumers.worker.latency_ms.p99: {min: 15569, max: 73468}  # 31138, 36734
