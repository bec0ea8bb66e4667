# Heartbeats every 5 s are traffic, so the connection is never idle.
network: {idle_timeout: 350s}
queues:
  - {name: events}
publishers:
  - name: app
    routing_key: events
    persistent: true
    heartbeat: 10s
    rate: {at: [0s, 1min, 11min, 12min, 30min]}
consumers:
  - {name: worker, queue: events}
expect: {lost: 0, processed: 5, publishers.app.connections_lost: 0}
