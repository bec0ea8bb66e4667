# With acks the prefetch holds, and the backlog stays in the broker.
queues:
  - {name: rows}
publishers:
  - {name: importer, routing_key: rows, persistent: true, count: 15000}
consumers:
  - name: writer
    queue: rows
    ack: after_handler
    prefetch: 100
    buffer: unbounded
    handler: {time: 1ms}
faults:
  - {kind: consumer_crash, at: 10s, for: 1s}
expect: {lost: 0, processed: 15000, consumers.writer.max_buffered: {max: 100}}
