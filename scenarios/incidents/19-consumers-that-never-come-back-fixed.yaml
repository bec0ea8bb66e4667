# The consumers keep trying to subscribe until the queue is back.
duration: 2min
broker: {nodes: 3, leaders: {near: node1, far: node1, spared: node2}}
exchanges:
  - {name: load, type: fanout}
queues: [{name: near}, {name: far}, {name: spared}]
bindings:
  - {source: load, destination: near}
  - {source: load, destination: far}
  - {source: load, destination: spared}
publishers:
  - name: producer
    node: node3
    exchange: load
    rate: 10/s
    count: 600
    persistent: true
    confirm: {strategy: single}
    retry: {max_attempts: 100, initial_interval: 1s, multiplier: 1}
consumers:
  - {name: same-node, client: java, node: node1, failover: false, queue: near, on_cancel: resubscribe}
  - {name: other-node, client: java, node: node2, queue: far, on_cancel: resubscribe}
  - {name: bystander, client: java, node: node3, queue: spared, on_cancel: resubscribe}
faults:
  - {kind: broker_restart, target: node1, at: 10050ms, for: 20s}
expect:
  outcome: drained
  consumers.same-node.processed: 600
  consumers.other-node.processed: 600
  consumers.other-node.connections_lost: 0
