# On a cut-off node a consumer of a local queue publishes onward to a quorum queue without confirms, and then crashes.
# RabbitMQ 4.2.5, 2 runs: lost 245/248, failed 0/0, duplicates 1/1. Each bound has its raw figures beside it.
duration: 34s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s, leaders: {local: node3}}
network: {rtt: 200us}
queues:
  - {name: local}
  - {name: orders, arguments: {x-queue-type: quorum}}
publishers:
  - {name: shop, routing_key: local, rate: 50/s, count: 1400, size: 256, persistent: true, reconnect_interval: 500ms, node: node3, failover: false, confirm: {strategy: async, window: 5000}}
consumers:
  - {name: relay, queue: local, reconnect_interval: 500ms, node: node3, prefetch: 20, handler: {time: 2ms, publish: {routing_key: orders}}, failover: false, publish_on: consuming_channel}
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node2, prefetch: 20, handler: {time: 4ms}}
faults:
  - {kind: partition, target: node3, at: 3s, for: 20s}
  - {kind: consumer_crash, target: relay, at: 8s, for: 1s}
expect:
  lost: {min: 123, max: 496}  # 245, 248
  confirmed_lost: {min: 123, max: 496}  # 245, 248
  failed: {max: 3}  # 0, 0
  duplicates: {max: 4}  # 1, 1
  processed: {min: 576, max: 2310}  # 1155, 1152
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {max: 3}  # 0, 0
  publishers.shop.longest_confirm_gap_ms: {max: 1000}  # 80, 132
  consumers.relay.latency_ms.p99: {min: 7278, max: 29870}  # 14557, 14935
  consumers.worker.latency_ms.p99: {min: 7480, max: 30768}  # 14961, 15384
