# A publisher's first publish to a remote classic queue comes after its node was cut off, for long enough that a second
# try to connect fails.
# RabbitMQ 4.2.5, 2 runs: lost 0/0, failed 1000/1000, duplicates 0/0. Each bound has its raw figures beside it.
duration: 44s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s}
network: {rtt: 200us}
queues:
  - {name: orders}
publishers:
  - {name: shop, routing_key: orders, rate: 50/s, count: 1000, size: 256, persistent: true, reconnect_interval: 500ms, node: node3, start: 4s, confirm: {strategy: async, window: 5000}}
consumers:
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node1, prefetch: 20, handler: {time: 4ms}}
faults:
  - {kind: partition, target: node3, at: 3s, for: 30s}
expect:
  lost: 0  # 0, 0
  confirmed_lost: 0  # 0, 0
  failed: {min: 500, max: 2000}  # 1000, 1000
  duplicates: {max: 3}  # 0, 0
  processed: {max: 3}  # 0, 0
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {min: 500, max: 2000}  # 1000, 1000
  publishers.shop.longest_confirm_gap_ms: {max: 1000}  # 0, 0
