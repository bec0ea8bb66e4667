# A classic queue's node is cut off from its clients for 3.5 s, and 1 s later for 2.5 s.
# RabbitMQ 4.2.5, 2 runs: lost 0/0, failed 465/0, duplicates 0/0. Each bound has its raw figures beside it.
duration: 24s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s}
network: {rtt: 200us}
queues:
  - {name: orders}
publishers:
  - {name: shop, routing_key: orders, rate: 50/s, count: 900, size: 256, persistent: true, reconnect_interval: 500ms, node: node2, confirm: {strategy: async, window: 5000}}
consumers:
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node2, prefetch: 20, handler: {time: 4ms}}
faults:
  - {kind: partition, target: node1, at: 3s, for: 3.5s}
  - {kind: partition, target: node1, at: 7.5s, for: 2.5s}
expect:
  lost: 0  # 0, 0
  confirmed_lost: 0  # 0, 0
  failed: {max: 930}  # 465, 0
  duplicates: {max: 3}  # 0, 0
  processed: {min: 218, max: 1800}  # 435, 900
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {min: 233, max: 946}  # 465, 473
  publishers.shop.longest_confirm_gap_ms: {min: 4675, max: 19048}  # 9350, 9524
  consumers.worker.latency_ms.p99: {max: 19750}  # 484, 9875
