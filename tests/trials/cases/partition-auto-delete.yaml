# The only consumer of an auto-delete classic queue is cut off from it for 18 s.
# RabbitMQ 4.2.5, 2 runs: lost 916/921, failed 0/1, duplicates 0/0. Each bound has its raw figures beside it.
duration: 32s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s}
network: {rtt: 200us}
exchanges: [{name: shop}]
bindings: [{source: shop, destination: orders, routing_key: orders}]
queues:
  - {name: orders, auto_delete: true}
publishers:
  - {name: shop, routing_key: orders, rate: 50/s, count: 1300, size: 256, persistent: true, reconnect_interval: 500ms, node: node1, exchange: shop, confirm: {strategy: async, window: 5000}}
consumers:
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node2, prefetch: 20, handler: {time: 4ms}, failover: false}
faults:
  - {kind: partition, target: node2, at: 3s, for: 18s}
expect:
  lost: {min: 458, max: 1842}  # 916, 921
  confirmed_lost: {min: 458, max: 1842}  # 916, 921
  failed: {max: 4}  # 0, 1
  duplicates: {max: 3}  # 0, 0
  processed: {min: 189, max: 768}  # 384, 378
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {max: 4}  # 0, 1
  publishers.shop.longest_confirm_gap_ms: {max: 1000}  # 77, 110
  consumers.worker.latency_ms.p99: {max: 1000}  # 81, 104
