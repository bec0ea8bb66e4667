# A publisher with transactions starts while the only member of its quorum queue is down. Its commits succeed.
# RabbitMQ 4.2.5, 2 runs: lost 400/400, failed 0/0, duplicates 0/0, really down for 39/22 s. Each bound has its raw
# figures beside it.
duration: 36s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s, metadata_store: mnesia}
network: {rtt: 200us}
queues:
  - {name: orders, arguments: {x-queue-type: quorum, x-quorum-initial-group-size: 1}}
publishers:
  - {name: shop, routing_key: orders, rate: 50/s, count: 400, size: 256, persistent: true, reconnect_interval: 500ms, node: node2, start: 5s, confirm: {strategy: transaction, window: 10}, retry: {max_attempts: 100, initial_interval: 500ms, multiplier: 1}}
consumers:
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node2, prefetch: 20, handler: {time: 4ms}}
faults:
  - {kind: broker_kill, target: node1, at: 3s, for: 24s}
expect:
  lost: {min: 200, max: 800}  # 400, 400
  confirmed_lost: {min: 200, max: 800}  # 400, 400
  failed: 0  # 0, 0
  duplicates: {max: 3}  # 0, 0
  processed: {max: 3}  # 0, 0
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {max: 3}  # 0, 0
  publishers.shop.longest_confirm_gap_ms: {max: 1000}  # 272, 260
