seed: 2038265566
duration: 3861s
exchanges:
  - {name: x0, type: fanout}
queues:
  - name: q0
    arguments:
      x-queue-type: quorum
      x-delivery-limit: -1
      x-dead-letter-exchange: ""
      x-dead-letter-routing-key: q1
      x-dead-letter-strategy: at-least-once
      x-overflow: reject-publish
      x-message-ttl: 20000
  - {name: q1, arguments: {x-queue-type: quorum, x-delivery-limit: -1}}
  - name: q2
    arguments:
      x-queue-type: quorum
      x-delivery-limit: -1
      x-dead-letter-exchange: ""
      x-dead-letter-routing-key: q3
      x-dead-letter-strategy: at-least-once
      x-overflow: reject-publish
  - {name: q3, arguments: {x-queue-type: quorum, x-delivery-limit: -1}}
  - name: q4
    arguments:
      x-queue-type: quorum
      x-delivery-limit: -1
      x-dead-letter-exchange: ""
      x-dead-letter-routing-key: q5
      x-dead-letter-strategy: at-least-once
      x-overflow: reject-publish
      x-message-ttl: 20000
  - {name: q5, arguments: {x-queue-type: quorum, x-delivery-limit: -1}}
  - {name: q6, arguments: {x-queue-type: quorum, x-delivery-limit: -1}}
bindings:
  - {source: x0, destination: q4}
  - {source: x0, destination: q6}
publishers:
  - name: p0
    persistent: true
    mandatory: true
    confirm: {strategy: async}
    outbox: {store: durable}
    rate: 5/s
    routing_key: q0
    count: 100
consumers:
  - name: c0
    queue: q0
    handler: {time: {exponential: 5ms}, publish: {routing_key: q2, confirm: true}}
    prefetch: 1
  - name: c2
    queue: q2
    handler:
      time: {exponential: 5ms}
      failure_rate: 0.1
      on_failure: reject
      publish: {exchange: x0, confirm: true}
    prefetch: 20
    scope: multiple
    concurrency: 3
    channel: shared
  - {name: c4, queue: q4, handler: {time: {exponential: 5ms}}, prefetch: 20}
  - {name: c6, queue: q6, handler: {time: {exponential: 5ms}}, prefetch: 20}
broker: {nodes: 1, fsync: 2ms, leaders: {}}
faults:
  - {kind: connection_reset, target: c0, at: 8608771us, for: 14s}
  - {kind: broker_restart, at: 22722230us, for: 30s}
expect: {lost: 0}
