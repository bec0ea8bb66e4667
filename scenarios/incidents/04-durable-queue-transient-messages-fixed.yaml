# Persistent messages in a durable queue survive.
queues:
  - {name: flows, durable: true}
publishers:
  - name: app
    client: amqplib
    routing_key: flows
    count: 1000
    persistent: true
consumers:
  - {name: worker, queue: flows, start: 30s}
faults:
  - {kind: broker_kill, at: 10s, for: 5s}
expect: {lost: 0, processed: 1000}
