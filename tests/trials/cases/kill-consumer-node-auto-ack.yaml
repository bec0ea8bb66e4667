# The node of a classic queue's slow consumer without acknowledgements is killed.
# RabbitMQ 4.2.5, 2 runs: lost 1/3, failed 0/0, duplicates 0/0, really down for 23/38 s. Each bound has its raw figures
# beside it.
duration: 30s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s}
network: {rtt: 200us}
queues:
  - {name: orders}
publishers:
  - {name: shop, routing_key: orders, rate: 50/s, count: 600, size: 256, persistent: true, reconnect_interval: 500ms, node: node1, confirm: {strategy: async, window: 5000}}
consumers:
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node3, handler: {time: 30ms}, ack: no_ack}
faults:
  - {kind: broker_kill, target: node3, at: 6s, for: 20s}
expect:
  lost: {max: 6}  # 1, 3
  confirmed_lost: {max: 6}  # 1, 3
  failed: {max: 3}  # 0, 0
  duplicates: {max: 3}  # 0, 0
  processed: {min: 299, max: 1198}  # 599, 597
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {max: 3}  # 0, 0
  publishers.shop.longest_confirm_gap_ms: {max: 1000}  # 44, 60
  consumers.worker.latency_ms.p99: {min: 2944, max: 11886}  # 5943, 5888
