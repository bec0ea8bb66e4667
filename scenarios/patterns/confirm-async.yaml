# No waiting at all while fewer than 1,000 are unconfirmed.
network: {rtt: 1ms}
queues:
  - {name: work}
publishers:
  - name: app
    routing_key: work
    count: 1000
    persistent: true
    confirm: {strategy: async, window: 1000}
expect:
  confirmed: 1000
  queues.work.ready: 1000
  publishers.app.throughput: {min: 32000, max: 50000}
