# What has no confirm when the connection is given up is sent again.
queues:
  - {name: events}
publishers:
  - name: app
    routing_key: events
    persistent: true
    heartbeat: 60s
    rate: 10/s
    count: 3000
    confirm: {strategy: async}
    retry: {max_attempts: 3}
consumers:
  - {name: worker, queue: events}
faults:
  - {kind: black_hole, target: app, at: 30s, for: 200s}
expect: {lost: 0, processed: 3000}
