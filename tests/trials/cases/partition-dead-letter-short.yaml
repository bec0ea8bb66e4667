# A classic queue dead-letters rejected messages into another, whose node is cut off for 3 s.
# RabbitMQ 4.2.5, 2 runs: lost 0/0, failed 0/0, duplicates 0/0. Each bound has its raw figures beside it.
duration: 18s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s, leaders: {dead: node3}}
network: {rtt: 200us}
queues:
  - {name: orders, arguments: {x-dead-letter-exchange: '', x-dead-letter-routing-key: dead}}
  - {name: dead}
publishers:
  - {name: shop, routing_key: orders, rate: 50/s, count: 600, size: 256, persistent: true, reconnect_interval: 500ms, node: node1, confirm: {strategy: async, window: 5000}}
consumers:
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node1, prefetch: 20, handler: {time: 1ms, failure_rate: 1, on_failure: reject}}
faults:
  - {kind: partition, target: node3, at: 3s, for: 3s}
expect:
  lost: {max: 3}  # 0, 0
  confirmed_lost: {max: 3}  # 0, 0
  failed: {max: 3}  # 0, 0
  duplicates: {max: 3}  # 0, 0
  processed: {max: 3}  # 0, 0
  pending: {min: 300, max: 1200}  # 600, 600
  dead_lettered: {min: 300, max: 1200}  # 600, 600
  publishers.shop.nacked: {max: 3}  # 0, 0
  publishers.shop.longest_confirm_gap_ms: {max: 1000}  # 55, 64
