# The only member of a quorum queue is killed. Its clients are on another node.
# RabbitMQ 4.2.5, 2 runs: lost 0/0, failed 0/0, duplicates 1/0, really down for 31/18 s. Each bound has its raw figures
# beside it.
duration: 32s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s}
network: {rtt: 200us}
queues:
  - {name: orders, arguments: {x-queue-type: quorum, x-quorum-initial-group-size: 1}}
publishers:
  - {name: shop, routing_key: orders, rate: 50/s, count: 1300, size: 256, persistent: true, reconnect_interval: 500ms, node: node2, confirm: {strategy: async, window: 5000}}
consumers:
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node2, prefetch: 20, handler: {time: 4ms}}
faults:
  - {kind: broker_kill, target: node1, at: 3s, for: 18s}
expect:
  lost: 0  # 0, 0
  confirmed_lost: 0  # 0, 0
  failed: {max: 3}  # 0, 0
  duplicates: {max: 4}  # 1, 0
  processed: {min: 78, max: 2600}  # 156, 1300
  pending: {max: 2288}  # 1144, 0
  publishers.shop.nacked: {max: 3}  # 0, 0
  publishers.shop.longest_confirm_gap_ms: {max: 36512}  # 164, 18256
  consumers.worker.latency_ms.p99: {max: 35984}  # 170, 17992
