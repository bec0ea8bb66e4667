# A classic queue on a node that is cut off for 20 s dead-letters rejected messages into a quorum queue.
# RabbitMQ 4.2.5, 2 runs: lost 779/824, failed 0/0, duplicates 0/0. Each bound has its raw figures beside it.
duration: 32s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s, leaders: {orders: node3}}
network: {rtt: 200us}
queues:
  - {name: orders, arguments: {x-dead-letter-exchange: '', x-dead-letter-routing-key: dead}}
  - {name: dead, arguments: {x-queue-type: quorum}}
publishers:
  - {name: shop, routing_key: orders, rate: 50/s, count: 1300, size: 256, persistent: true, reconnect_interval: 500ms, node: node3, failover: false, confirm: {strategy: async, window: 5000}}
consumers:
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node3, prefetch: 20, handler: {time: 1ms, failure_rate: 1, on_failure: reject}, failover: false}
faults:
  - {kind: partition, target: node3, at: 3s, for: 20s}
expect:
  lost: {min: 390, max: 1648}  # 779, 824
  confirmed_lost: {min: 390, max: 1648}  # 779, 824
  failed: {max: 3}  # 0, 0
  duplicates: {max: 3}  # 0, 0
  processed: {max: 3}  # 0, 0
  pending: {min: 238, max: 1042}  # 521, 476
  publishers.shop.nacked: {max: 3}  # 0, 0
  publishers.shop.longest_confirm_gap_ms: {max: 1000}  # 79, 75
