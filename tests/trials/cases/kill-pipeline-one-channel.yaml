# A consumer publishes onward with confirms on its consuming channel, and the leader of the target is killed.
# RabbitMQ 4.2.5, 2 runs: lost 0/0, failed 0/0, duplicates 0/0, really down for 7/10 s. Each bound has its raw figures
# beside it.
duration: 24s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s, leaders: {local: node2}}
network: {rtt: 200us}
queues:
  - {name: local}
  - {name: orders, arguments: {x-queue-type: quorum}}
publishers:
  - {name: shop, routing_key: local, rate: 50/s, count: 900, size: 256, persistent: true, reconnect_interval: 500ms, node: node2, confirm: {strategy: async, window: 5000}}
consumers:
  - {name: relay, queue: local, reconnect_interval: 500ms, node: node2, prefetch: 20, handler: {time: 2ms, publish: {routing_key: orders, confirm: true}}, publish_on: consuming_channel}
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node3, prefetch: 20, handler: {time: 4ms}}
faults:
  - {kind: broker_kill, target: node1, at: 3s, for: 10s}
expect:
  lost: {max: 3}  # 0, 0
  confirmed_lost: {max: 3}  # 0, 0
  failed: {max: 3}  # 0, 0
  duplicates: {max: 3}  # 0, 0
  processed: {min: 450, max: 1800}  # 900, 900
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {max: 3}  # 0, 0
  publishers.shop.longest_confirm_gap_ms: {max: 1000}  # 30, 27
  consumers.relay.latency_ms.p99: {max: 1000}  # 171, 107
  consumers.worker.latency_ms.p99: {max: 1000}  # 216, 152
