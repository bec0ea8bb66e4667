# One of a classic queue's two consumers has no prefetch limit, and is cut off for 18 s.
# RabbitMQ 4.2.5, 2 runs: lost 0/0, failed 0/0, duplicates 0/2. Each bound has its raw figures beside it.
duration: 30s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s}
network: {rtt: 200us}
queues:
  - {name: orders}
publishers:
  - {name: shop, routing_key: orders, rate: 100/s, count: 2400, size: 256, persistent: true, reconnect_interval: 500ms, node: node1, confirm: {strategy: async, window: 5000}}
consumers:
  - {name: near, queue: orders, reconnect_interval: 500ms, node: node3, handler: {time: 4ms}}
  - {name: far, queue: orders, reconnect_interval: 500ms, node: node1, prefetch: 20, handler: {time: 4ms}}
faults:
  - {kind: partition, target: node3, at: 3s, for: 18s}
expect:
  lost: 0  # 0, 0
  confirmed_lost: 0  # 0, 0
  failed: {max: 3}  # 0, 0
  duplicates: {max: 5}  # 0, 2
  processed: {min: 1200, max: 4800}  # 2400, 2400
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {max: 3}  # 0, 0
  publishers.shop.longest_confirm_gap_ms: {max: 1000}  # 48, 44
  consumers.near.latency_ms.p99: {max: 1000}  # 44, 41
  consumers.near.processed: {min: 125, max: 588}  # 294, 250
  consumers.far.latency_ms.p99: {min: 4280, max: 19294}  # 8561, 9647
  consumers.far.processed: {min: 1053, max: 4300}  # 2106, 2150
