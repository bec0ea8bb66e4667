# One wait for each 100 messages.
network: {rtt: 1ms}
queues:
  - {name: work}
publishers:
  - name: app
    routing_key: work
    count: 1000
    persistent: true
    confirm: {strategy: batch, window: 100}
expect:
  confirmed: 1000
  queues.work.ready: 1000
  publishers.app.throughput: {min: 15000, max: 32000}
