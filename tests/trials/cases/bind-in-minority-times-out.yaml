# A consumer restarts on a node that is cut off for 44 s, binds its quorum queue again, and may move to another node.
# RabbitMQ 4.2.5, 2 runs: lost 0/0, failed 0/0, duplicates 1/1. Each bound has its raw figures beside it.
duration: 52s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s}
network: {rtt: 200us}
exchanges: [{name: shop}]
bindings: [{source: shop, destination: orders, routing_key: orders}]
queues:
  - {name: orders, arguments: {x-queue-type: quorum}}
publishers:
  - {name: shop, routing_key: orders, rate: 50/s, count: 2300, size: 256, persistent: true, reconnect_interval: 500ms, node: node2, exchange: shop, confirm: {strategy: async, window: 5000}}
consumers:
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node3, prefetch: 20, handler: {time: 4ms}}
faults:
  - {kind: partition, target: node3, at: 2s, for: 44s}
  - {kind: consumer_crash, target: worker, at: 4s, for: 1s}
expect:
  lost: 0  # 0, 0
  confirmed_lost: 0  # 0, 0
  failed: {max: 3}  # 0, 0
  duplicates: {max: 4}  # 1, 1
  processed: {min: 1150, max: 4600}  # 2300, 2300
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {max: 3}  # 0, 0
  publishers.shop.longest_confirm_gap_ms: {max: 1000}  # 63, 109
  consumers.worker.latency_ms.p99: {min: 16918, max: 68214}  # 34107, 33836
