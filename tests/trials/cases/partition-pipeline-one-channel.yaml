# On a cut-off node a consumer of a local queue publishes onward to a quorum queue on its consuming channel, without
# confirms.
# RabbitMQ 4.2.5, 2 runs: lost 0/0, failed 0/0, duplicates 0/0. Each bound has its raw figures beside it.
duration: 32s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s, leaders: {local: node2}}
network: {rtt: 200us}
queues:
  - {name: local}
  - {name: orders, arguments: {x-queue-type: quorum}}
publishers:
  - {name: shop, routing_key: local, rate: 50/s, count: 1300, size: 256, persistent: true, reconnect_interval: 500ms, node: node2, failover: false, confirm: {strategy: async, window: 5000}}
consumers:
  - {name: relay, queue: local, reconnect_interval: 500ms, node: node2, prefetch: 20, handler: {time: 2ms, publish: {routing_key: orders}}, failover: false, publish_on: consuming_channel}
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node3, prefetch: 20, handler: {time: 4ms}}
faults:
  - {kind: partition, target: node2, at: 3s, for: 17s}
expect:
  lost: {max: 3}  # 0, 0
  confirmed_lost: {max: 3}  # 0, 0
  failed: {max: 3}  # 0, 0
  duplicates: {max: 3}  # 0, 0
  processed: {min: 650, max: 2600}  # 1300, 1300
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {max: 3}  # 0, 0
  publishers.shop.longest_confirm_gap_ms: {max: 1000}  # 26, 23
  consumers.relay.latency_ms.p99: {min: 6085, max: 24440}  # 12170, 12220
  consumers.worker.latency_ms.p99: {min: 8774, max: 35238}  # 17548, 17619
