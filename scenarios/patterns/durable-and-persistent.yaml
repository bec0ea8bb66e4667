# Only a persistent message in a durable queue survives a restart.
queues:
  - {name: durable_persistent}
  - {name: durable_transient}
  - {name: fleeting_persistent, durable: false}
  - {name: fleeting_transient, durable: false}
publishers:
  - {name: a, routing_key: durable_persistent, persistent: true, count: 10}
  - {name: b, routing_key: durable_transient, persistent: false, count: 10}
  - {name: c, routing_key: fleeting_persistent, persistent: true, count: 10}
  - {name: d, routing_key: fleeting_transient, persistent: false, count: 10}
faults:
  - {kind: broker_restart, at: 5s}
expect:
  queues.durable_persistent.ready: 10
  lost_by_cause: {not_persistent: 10, queue_not_durable: 20}
