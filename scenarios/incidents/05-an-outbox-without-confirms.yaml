# The relay marks a row as delivered when the publish returns, while the broker is unreachable.
# https://github.com/zarusz/SlimMessageBus/pull/458
queues:
  - {name: orders}
publishers:
  - name: relay
    routing_key: orders
    persistent: true
    rate: 10/s
    count: 2000
    outbox: {store: durable, mark: on_send, resend_every: 5s}
    confirm: {strategy: none}
consumers:
  - {name: worker, queue: orders}
faults:
  - {kind: black_hole, target: relay, at: 10s, for: 150s}
expect: {lost_by_cause.black_hole: {min: 900}, failed: 0}
