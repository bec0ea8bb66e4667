# The node of a classic queue that is not durable is killed for 14 s. Its clients are on another node.
# RabbitMQ 4.2.5, 2 runs: lost 0/2, failed 581/589, duplicates 0/0, really down for 14/15 s. Each bound has its raw
# figures beside it.
duration: 28s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s, leaders: {orders: node2}}
network: {rtt: 200us}
queues:
  - {name: orders, durable: false}
publishers:
  - {name: shop, routing_key: orders, rate: 50/s, count: 1100, size: 256, persistent: true, reconnect_interval: 500ms, node: node3, confirm: {strategy: async, window: 5000}}
consumers:
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node3, prefetch: 20, handler: {time: 4ms}}
faults:
  - {kind: broker_kill, target: node2, at: 3s, for: 14s}
expect:
  lost: {max: 5}  # 0, 2
  confirmed_lost: {max: 5}  # 0, 2
  failed: {min: 291, max: 1178}  # 581, 589
  duplicates: {max: 3}  # 0, 0
  processed: {min: 255, max: 1038}  # 519, 509
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {min: 291, max: 1178}  # 581, 589
  publishers.shop.longest_confirm_gap_ms: {min: 5820, max: 23600}  # 11640, 11800
  consumers.worker.latency_ms.p99: {max: 1000}  # 10, 8
