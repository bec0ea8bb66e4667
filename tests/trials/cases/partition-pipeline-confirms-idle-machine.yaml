# On a node that is cut off for 18 s, a consumer of a local queue publishes onward to a remote classic queue, with
# confirms.
# RabbitMQ 4.2.5, 2 runs: lost 0/0, failed 0/0, duplicates 2/3. Each bound has its raw figures beside it.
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
  duplicates: {max: 6}  # 2, 3
  processed: {min: 650, max: 2600}  # 1300, 1300
  pending: {max: 3}  # 0, 0
  publishers.shop.nacked: {max: 3}  # 0, 0
  publishers.shop.longest_confirm_gap_ms: {max: 1000}  # 25, 29
  consumers.relay.latency_ms.p99: {min: 8927, max: 35918}  # 17855, 17959
  consumers.worker.latency_ms.p99: {min: 8973, max: 36062}  # 17947, 18031
