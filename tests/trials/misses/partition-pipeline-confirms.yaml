# On a node that is cut off for 18 s, a consumer of a local queue publishes onward to a remote classic queue, with
# confirms.
# RabbitMQ 4.2.5, 2 runs: lost 0/0, failed 0/0, duplicates 3/3. Each bound has its raw figures beside it.
duration: 32s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s, leaders: {local: node3}}
network: {rtt: 200us}
queues:
  - {name: local}
  - {name: orders}
publishers:
  - {name: shop, routing_key: local, rate: 50/s, count: 1300, size: 256, persistent: true, reconnect_interval: 500ms, node: node3, failover: false, confirm: {strategy: async, window: 5000}}
consumers:
  - {name: relay, queue: local, reconnect_interval: 500ms, node: node3, prefetch: 20, handler: {time: 1ms, publish: {routing_key: orders, confirm: true}}, failover: false, publish_on: consuming_channel}
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node2, prefetch: 20, handler: {time: 4ms}}
faults:
  - {kind: partition, target: node3, at: 3s, for: 18s}
expect:
  lost: {max: 3}  # 0, 0
  confirmed_lost: {max: 3}  # 0, 0
  failed: {max: 3}  # 0, 0
  duplicates: {max: 6}  # 3, 3
  processed: {min: 397, max: 1636}  # 793, 818
  pending: {min: 241, max: 1014}  # 507, 482
  publishers.shop.nacked: {max: 3}  # 0, 0
  publishers.shop.longest_confirm_gap_ms: {max: 1000}  # 100, 71
  consumers.relay.latency_ms.p99: {min: 9302, max: 39206}  # 19603, 18604
  consumers.worker.latency_ms.p99: {min: 9315, max: 39290}  # 19645, 18630
