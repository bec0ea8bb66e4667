# With a prefetch of 100, all that the broker sends fits into the socket.
duration: 10min
queues:
  - {name: events}
publishers:
  - {name: app, routing_key: events, count: 2000, size: 10KiB}
consumers:
  - name: worker
    client: pika
    queue: events
    start: 10s
    heartbeat: 0s
    reconnect: true
    prefetch: 100
    handler: {time: 45s}
expect:
  consumers.worker.connections_lost: 0
  processed: 13
  duplicates: 0
