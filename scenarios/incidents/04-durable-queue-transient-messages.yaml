# The queue is durable, but amqplib publishes transient messages. It comes back empty.
# https://github.com/openintegrationhub/openintegrationhub/issues/1473
queues:
  - {name: flows, durable: true}
publishers:
  - name: app
    client: amqplib
    routing_key: flows
    count: 1000
consumers:
  - {name: worker, queue: flows, start: 30s}
faults:
  - {kind: broker_kill, at: 10s, for: 5s}
expect: {lost_by_cause.not_persistent: 1000}
