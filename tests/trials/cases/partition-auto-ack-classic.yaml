# A consumer without acknowledgements is cut off from its classic queue for 20 s.
# RabbitMQ 4.2.5, 2 runs: lost 194/313, failed 0/0, duplicates 0/0. Each bound has its raw figures beside it.
duration: 34s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s}
network: {rtt: 200us}
queues:
  - {name: orders}
publishers:
  - {name: shop, routing_key: orders, rate: 100/s, count: 2800, size: 256, persistent: true, reconnect_interval: 500ms, node: node1, confirm: {strategy: async, window: 5000}}
consumers:
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node2, handler: {time: 4ms}, ack: no_ack}
faults:
  - {kind: partition, target: node2, at: 3s, for: 20s}
expect:
  lost: {min: 97, max: 626}  # 194, 313
  confirmed_lost: {min: 97, max: 626}  # 194, 313
  failed: {max: 3}  # 0, 0
  duplicates: {max: 3}  # 0, 0
  processed: {min: 1244, max: 5212}  # 2606, 2487
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {max: 3}  # 0, 0
  publishers.shop.longest_confirm_gap_ms: {max: 1000}  # 69, 273
  consumers.worker.latency_ms.p99: {min: 9604, max: 40284}  # 19208, 20142
