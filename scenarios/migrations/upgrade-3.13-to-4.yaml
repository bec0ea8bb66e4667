description: >-
  Three nodes go from 3.13 to 4.2, one at a time, over a backlog. The restarts lose nothing. But 4.x gives every
  quorum queue a delivery limit of 20, so the next outage of the database would destroy what the consumer requeues.
  The first step prevents that with a dead-letter exchange. Remove it, or set `changes[0].at` beyond the outage, to see
  the loss.

broker: {nodes: 3, version: "3.13"}
exchanges:
  - {name: failed, type: fanout}
queues:
  - {name: invoices, arguments: {x-queue-type: quorum}, backlog: 20000}
  - {name: invoices.failed, arguments: {x-queue-type: quorum}}
bindings:
  - {source: failed, destination: invoices.failed}
publishers:
  - name: shop
    routing_key: invoices
    rate: 100/s
    until: 2min
    persistent: true
    confirm: {strategy: async}
    retry: {max_attempts: 10}
consumers:
  - name: billing
    queue: invoices
    instances: 3
    prefetch: 10
    handler: {time: 10ms, downstream: database, on_failure: nack_requeue}
downstreams:
  - {name: database}

changes:
  - {at: 1s, set_policy: {name: keep-failures, pattern: "^invoices$", definition: {dead-letter-exchange: failed}}}
  - {at: 10s, upgrade: {version: "4.2", for: 15s, pause: 10s}}
faults:
  - {kind: downstream_outage, at: 100s, for: 10s}

expect: {lost: 0}
