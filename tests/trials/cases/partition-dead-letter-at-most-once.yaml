# A quorum queue dead-letters rejected messages at most once into a classic queue, whose node is cut off for 20 s.
# RabbitMQ 4.2.5, 2 runs: lost 759/760, failed 0/0, duplicates 0/0. Each bound has its raw figures beside it.
duration: 32s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s, leaders: {dead: node3}}
network: {rtt: 200us}
queues:
  - {name: orders, arguments: {x-queue-type: quorum, x-dead-letter-exchange: '', x-dead-letter-routing-key: dead}}
  - {name: dead}
publishers:
  - {name: shop, routing_key: orders, rate: 50/s, count: 1300, size: 256, persistent: true, reconnect_interval: 500ms, node: node1, confirm: {strategy: async, window: 5000}}
consumers:
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node1, prefetch: 20, handler: {time: 1ms, failure_rate: 1, on_failure: reject}}
faults:
  - {kind: partition, target: node3, at: 3s, for: 20s}
expect:
  lost: {min: 380, max: 1520}  # 759, 760
  confirmed_lost: {min: 380, max: 1520}  # 759, 760
  failed: {max: 3}  # 0, 0
  duplicates: {max: 3}  # 0, 0
  processed: {max: 3}  # 0, 0
  pending: {min: 270, max: 1082}  # 541, 540
  publishers.shop.nacked: {max: 3}  # 0, 0
  publishers.shop.longest_confirm_gap_ms: {max: 1000}  # 78, 89
