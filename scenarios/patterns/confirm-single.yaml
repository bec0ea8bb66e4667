# One round trip and one write for each message.
network: {rtt: 1ms}
queues:
  - {name: work}
publishers:
  - name: app
    routing_key: work
    count: 1000
    persistent: true
    confirm: {strategy: single}
expect:
  confirmed: 1000
  queues.work.ready: 1000
  publishers.app.throughput: {min: 700, max: 900}
