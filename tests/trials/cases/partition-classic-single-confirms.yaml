# A publisher that waits for each confirm, and does not try again, is cut off from a classic queue for 27 s.
# RabbitMQ 4.2.5, 2 runs: lost 0/0, failed 3/3, duplicates 0/0. Each bound has its raw figures beside it.
duration: 40s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s}
network: {rtt: 200us}
queues:
  - {name: orders}
publishers:
  - {name: shop, routing_key: orders, rate: 10/s, count: 340, size: 256, persistent: true, reconnect_interval: 500ms, node: node2, confirm: {strategy: single}}
consumers:
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node1, prefetch: 20, handler: {time: 4ms}}
faults:
  - {kind: partition, target: node2, at: 3s, for: 27s}
expect:
  lost: 0  # 0, 0
  confirmed_lost: 0  # 0, 0
  failed: {max: 6}  # 3, 3
  duplicates: {max: 3}  # 0, 0
  processed: {min: 169, max: 674}  # 337, 337
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {max: 6}  # 3, 3
  publishers.shop.longest_confirm_gap_ms: {min: 13539, max: 54502}  # 27251, 27078
  consumers.worker.latency_ms.p99: {min: 13217, max: 53192}  # 26596, 26435
