# The exchange is declared, and a closed channel fails the send, so that even a deleted exchange loses nothing.
exchanges:
  - {name: events, type: direct}
queues:
  - {name: audit}
bindings:
  - {source: events, destination: audit, routing_key: created}
publishers:
  - name: api
    exchange: events
    routing_key: created
    declare: false
    rate: 5/s
    count: 20
    persistent: true
    confirm:
      strategy: transaction
      window: 1
      commit_after: 20ms
      when_closed: fail
    retry: {max_attempts: 5, initial_interval: 200ms}
consumers:
  - {name: auditor, queue: audit}
faults:
  - {kind: exchange_deleted, target: events, at: 1100ms, for: 1s}
expect: {lost: 0, failed: 0, processed: 20}
