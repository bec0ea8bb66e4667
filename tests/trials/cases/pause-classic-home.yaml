# A classic queue's node gets SIGSTOP for 20 s. Its clients are on another node.
# RabbitMQ 4.2.5, 2 runs: lost 0/0, failed 805/760, duplicates 1/0. Each bound has its raw figures beside it.
duration: 34s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s}
network: {rtt: 200us}
queues:
  - {name: orders}
publishers:
  - {name: shop, routing_key: orders, rate: 50/s, count: 1400, size: 256, persistent: true, reconnect_interval: 500ms, node: node2, confirm: {strategy: async, window: 5000}}
consumers:
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node2, prefetch: 20, handler: {time: 4ms}}
faults:
  - {kind: broker_pause, target: node1, at: 3s, for: 20s}
expect:
  lost: 0  # 0, 0
  confirmed_lost: 0  # 0, 0
  failed: {min: 380, max: 1610}  # 805, 760
  duplicates: {max: 4}  # 1, 0
  processed: {min: 298, max: 1280}  # 595, 640
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {min: 381, max: 1614}  # 807, 762
  publishers.shop.longest_confirm_gap_ms: {min: 10040, max: 40202}  # 20080, 20101
  consumers.worker.latency_ms.p99: {min: 1960, max: 9798}  # 3921, 4899
