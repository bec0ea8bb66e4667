# A quorum queue that allows no redelivery has its leader cut off for 18 s, with a busy consumer on that node.
# RabbitMQ 4.2.5, 2 runs: lost 0/0, failed 0/0, duplicates 0/0. Each bound has its raw figures beside it.
duration: 32s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s, leaders: {dead: node2}}
network: {rtt: 200us}
queues:
  - {name: orders, arguments: {x-queue-type: quorum, x-delivery-limit: 0, x-dead-letter-exchange: '', x-dead-letter-routing-key: dead}}
  - {name: dead, arguments: {x-queue-type: quorum}}
publishers:
  - {name: shop, routing_key: orders, rate: 50/s, count: 1300, size: 256, persistent: true, reconnect_interval: 500ms, node: node2, confirm: {strategy: async, window: 5000}}
consumers:
  - {name: near, queue: orders, reconnect_interval: 500ms, node: node1, prefetch: 30, handler: {time: 100ms}}
  - {name: far, queue: orders, reconnect_interval: 500ms, node: node2, prefetch: 20, handler: {time: 4ms}}
faults:
  - {kind: partition, target: node1, at: 4s, for: 18s}
expect:
  lost: {max: 3}  # 0, 0
  confirmed_lost: {max: 3}  # 0, 0
  failed: {max: 3}  # 0, 0
  duplicates: {max: 3}  # 0, 0
  processed: {min: 650, max: 2598}  # 1299, 1299
  pending: {max: 4}  # 1, 1
  dead_lettered: {min: 15, max: 60}  # 30, 30
  publishers.shop.nacked: {max: 3}  # 0, 0
  publishers.shop.longest_confirm_gap_ms: {min: 2941, max: 16322}  # 5883, 8161
  consumers.near.latency_ms.p99: {min: 1492, max: 5976}  # 2985, 2988
  consumers.near.processed: {min: 67, max: 270}  # 133, 135
  consumers.far.latency_ms.p99: {min: 2800, max: 15674}  # 5601, 7837
  consumers.far.processed: {min: 582, max: 2332}  # 1166, 1164
