# One of two consumers without acknowledgements is cut off from its quorum queue for 18 s.
# RabbitMQ 4.2.5, 2 runs: lost 0/0, failed 0/0, duplicates 0/0. Each bound has its raw figures beside it.
duration: 30s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s}
network: {rtt: 200us}
queues:
  - {name: orders, arguments: {x-queue-type: quorum}}
publishers:
  - {name: shop, routing_key: orders, rate: 50/s, count: 1200, size: 256, persistent: true, reconnect_interval: 500ms, node: node2, confirm: {strategy: async, window: 5000}}
consumers:
  - {name: near, queue: orders, reconnect_interval: 500ms, node: node3, handler: {time: 4ms}, ack: no_ack}
  - {name: far, queue: orders, reconnect_interval: 500ms, node: node2, handler: {time: 4ms}, ack: no_ack}
faults:
  - {kind: partition, target: node3, at: 3s, for: 18s}
expect:
  lost: {max: 3}  # 0, 0
  confirmed_lost: {max: 3}  # 0, 0
  failed: {max: 3}  # 0, 0
  duplicates: {max: 3}  # 0, 0
  processed: {min: 600, max: 2400}  # 1200, 1200
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {max: 3}  # 0, 0
  publishers.shop.longest_confirm_gap_ms: {max: 1000}  # 327, 289
  consumers.near.latency_ms.p99: {max: 1000}  # 89, 379
  consumers.near.processed: {min: 65, max: 288}  # 144, 129
  consumers.far.latency_ms.p99: {min: 4445, max: 19196}  # 8891, 9598
  consumers.far.processed: {min: 528, max: 2142}  # 1056, 1071
