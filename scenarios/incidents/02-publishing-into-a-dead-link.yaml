# The network is down for 200 s. Publishes succeed, which means only that the socket took them.
# https://github.com/streadway/amqp/issues/370
queues:
  - {name: events}
publishers:
  - name: app
    routing_key: events
    persistent: true
    heartbeat: 60s
    rate: 10/s
    count: 3000
    confirm: {strategy: none}
consumers:
  - {name: worker, queue: events}
faults:
  - {kind: black_hole, target: app, at: 30s, for: 200s}
expect:
  lost_by_cause.black_hole: {min: 1100, max: 1300}  # Two heartbeat timeouts at 10 a second
  publishers.app.gave_up: 0
