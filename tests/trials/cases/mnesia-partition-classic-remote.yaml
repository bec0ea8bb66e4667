# With Mnesia, a classic queue's node is cut off for 20 s. Its publisher and consumer are on another node.
# RabbitMQ 4.2.5, 2 runs: lost 0/0, failed 831/773, duplicates 1/2. Each bound has its raw figures beside it.
duration: 34s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s, metadata_store: mnesia}
network: {rtt: 200us}
exchanges: [{name: shop}]
bindings: [{source: shop, destination: orders, routing_key: orders}]
queues:
  - {name: orders}
publishers:
  - {name: shop, routing_key: orders, rate: 50/s, count: 1400, size: 256, persistent: true, reconnect_interval: 500ms, node: node2, exchange: shop, confirm: {strategy: async, window: 5000}}
consumers:
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node2, prefetch: 20, handler: {time: 4ms}}
faults:
  - {kind: partition, target: node1, at: 3s, for: 20s}
expect:
  lost: 0  # 0, 0
  confirmed_lost: 0  # 0, 0
  failed: {min: 387, max: 1662}  # 831, 773
  duplicates: {max: 5}  # 1, 2
  processed: {min: 285, max: 1254}  # 569, 627
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {min: 387, max: 1662}  # 831, 774
  publishers.shop.longest_confirm_gap_ms: {min: 10324, max: 41568}  # 20784, 20649
  consumers.worker.latency_ms.p99: {min: 2060, max: 10342}  # 4121, 5171
