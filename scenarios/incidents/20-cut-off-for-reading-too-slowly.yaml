# A worker without a prefetch limit starts on a backlog, and the broker drops a connection that it cannot write to.
# The socket fills while the handler works, and the broker gives a write up after 30 s, with or without heartbeats.
# https://github.com/zulip/zulip/pull/20243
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
    prefetch: 0
    handler: {time: 45s}
expect:
  consumers.worker.connections_lost: {min: 3}
  processed: 1  # Each connection ends before its first acknowledgement, so the same message comes again
  outcome: livelock
