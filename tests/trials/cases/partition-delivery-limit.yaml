# An idle consumer is cut off from a quorum queue that allows no redelivery.
# RabbitMQ 4.2.5, 2 runs: lost 49/48, failed 0/0, duplicates 0/0. Each bound has its raw figures beside it.
duration: 30s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s}
network: {rtt: 200us}
queues:
  - {name: orders, arguments: {x-queue-type: quorum, x-delivery-limit: 0}}
publishers:
  - {name: shop, routing_key: orders, rate: 50/s, count: 1200, size: 256, persistent: true, reconnect_interval: 500ms, node: node2, confirm: {strategy: async, window: 5000}}
consumers:
  - {name: near, queue: orders, reconnect_interval: 500ms, node: node3, prefetch: 50, handler: {time: 4ms}}
  - {name: far, queue: orders, reconnect_interval: 500ms, node: node2, prefetch: 50, handler: {time: 4ms}}
faults:
  - {kind: partition, target: node3, at: 3s, for: 18s}
expect:
  lost: {min: 24, max: 98}  # 49, 48
  confirmed_lost: {min: 24, max: 98}  # 49, 48
  failed: {max: 3}  # 0, 0
  duplicates: {max: 3}  # 0, 0
  processed: {min: 576, max: 2304}  # 1151, 1152
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {max: 3}  # 0, 0
  publishers.shop.longest_confirm_gap_ms: {max: 1000}  # 289, 59
  consumers.near.latency_ms.p99: {max: 1000}  # 72, 79
  consumers.near.processed: {min: 74, max: 300}  # 148, 150
  consumers.far.latency_ms.p99: {max: 1000}  # 233, 68
  consumers.far.processed: {min: 501, max: 2006}  # 1003, 1002
