# Without acks the broker ignores the prefetch, so the backlog sits in the client until that restarts. One hundredth
# of the reported size.
# https://github.com/streadway/amqp/issues/434
queues:
  - {name: rows}
publishers:
  - {name: importer, routing_key: rows, persistent: true, count: 15000}
consumers:
  - name: writer
    queue: rows
    ack: no_ack
    prefetch: 100
    buffer: unbounded
    handler: {time: 1ms}
faults:
  - {kind: consumer_crash, at: 10s, for: 1s}
expect:
  lost_by_cause.auto_ack: {min: 4900, max: 5100}
  consumers.writer.max_buffered: {min: 10000}
  queues.rows.max_depth: {max: 1000}
