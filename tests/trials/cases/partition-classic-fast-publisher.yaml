# A classic queue is cut off for 27 s from a publisher that sends 200 a second.
# RabbitMQ 4.2.5, 2 runs: lost 0/0, failed 2399/2395, duplicates 0/0. Each bound has its raw figures beside it.
duration: 42s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s}
network: {rtt: 200us}
queues:
  - {name: orders}
publishers:
  - {name: shop, routing_key: orders, rate: 200/s, count: 6400, size: 256, persistent: true, reconnect_interval: 500ms, node: node2, confirm: {strategy: async, window: 5000}}
consumers:
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node1, prefetch: 20, handler: {time: 1ms}}
faults:
  - {kind: partition, target: node2, at: 3s, for: 27s}
expect:
  lost: 0  # 0, 0
  confirmed_lost: 0  # 0, 0
  failed: {min: 1198, max: 4798}  # 2399, 2395
  duplicates: {max: 3}  # 0, 0
  processed: {min: 2001, max: 8010}  # 4001, 4005
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {min: 1198, max: 4800}  # 2400, 2395
  publishers.shop.longest_confirm_gap_ms: {min: 13907, max: 56302}  # 28151, 27814
  consumers.worker.latency_ms.p99: {min: 7851, max: 32060}  # 16030, 15703
