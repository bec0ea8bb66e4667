# A quorum queue's leader gets SIGSTOP for 16 s, with a slow publisher without confirms on its node.
# RabbitMQ 4.2.5, 2 runs: lost 68/68, failed 0/0, duplicates 0/0. Each bound has its raw figures beside it.
duration: 28s
broker: {nodes: 3, heartbeat: 2s, net_ticktime: 8s}
network: {rtt: 200us}
queues:
  - {name: orders, arguments: {x-queue-type: quorum}}
publishers:
  - {name: shop, routing_key: orders, rate: 20/s, count: 440, size: 256, persistent: true, reconnect_interval: 500ms, node: node1}
consumers:
  - {name: worker, queue: orders, reconnect_interval: 500ms, node: node2, prefetch: 20, handler: {time: 4ms}}
faults:
  - {kind: broker_pause, target: node1, at: 3s, for: 16s}
expect:
  lost: {min: 34, max: 136}  # 68, 68
  confirmed_lost: 0  # 0, 0
  failed: 0  # 0, 0
  duplicates: {max: 3}  # 0, 0
  processed: {min: 186, max: 744}  # 372, 372
  pending: {max: 3}  # 0, 0
  consumers.worker.latency_ms.p99: {min: 2599, max: 11466}  # 5733, 5198
