name: flaky database
description: One message in a hundred can never be handled, and the database is down for 10 s.
duration: 5min

queues:
  - {name: work, arguments: {x-queue-type: quorum}}
publishers:
  - name: shop
    routing_key: work
    rate: 50/s
    until: 40s
    persistent: true
    confirm: {strategy: async}
    classes: [{name: good, share: 0.99}, {name: poison, share: 0.01}]
downstreams:
  - {name: database, time: 2ms}
consumers:
  - name: worker
    queue: work
    concurrency: 2
    prefetch: 10
    handler: {downstream: database, on_failure: nack_requeue}
    classes: [{name: poison, failure_rate: 1}]

faults:
  - {kind: downstream_outage, at: 10s, for: 10s}
