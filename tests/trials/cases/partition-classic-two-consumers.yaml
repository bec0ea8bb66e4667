# One of a classic queue's two consumers is cut off from it for 4 s.
# RabbitMQ 4.2.5, 2 runs: lost 0/0, failed 0/0, duplicates 0/0. Each bound has its raw figures beside it.
duration: 20s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s}
network: {rtt: 200us}
queues:
  - {name: orders}
publishers:
  - {name: shop, routing_key: orders, rate: 100/s, count: 1400, size: 256, persistent: true, reconnect_interval: 500ms, node: node1, confirm: {strategy: async, window: 5000}}
consumers:
  - {name: near, queue: orders, reconnect_interval: 500ms, node: node3, prefetch: 100, handler: {time: 4ms}}
  - {name: far, queue: orders, reconnect_interval: 500ms, node: node1, prefetch: 100, handler: {time: 4ms}}
faults:
  - {kind: partition, target: node3, at: 3s, for: 4s}
expect:
  lost: 0  # 0, 0
  confirmed_lost: 0  # 0, 0
  failed: {max: 3}  # 0, 0
  duplicates: {max: 3}  # 0, 0
  processed: {min: 700, max: 2800}  # 1400, 1400
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {max: 3}  # 0, 0
  publishers.shop.longest_confirm_gap_ms: {max: 1000}  # 62, 61
  consumers.near.latency_ms.p99: {min: 3317, max: 13782}  # 6634, 6891
  consumers.near.processed: {min: 227, max: 932}  # 466, 453
  consumers.far.latency_ms.p99: {max: 1000}  # 71, 82
  consumers.far.processed: {min: 467, max: 1894}  # 934, 947
