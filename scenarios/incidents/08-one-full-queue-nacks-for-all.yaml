# A nack names no queue. Each new attempt for the full queue gives the healthy one another copy.
# https://github.com/rabbitmq/rabbitmq-server/issues/1443
exchanges:
  - {name: events, type: fanout}
queues:
  - {name: healthy}
  - name: full
    arguments: {x-max-length: 1, x-overflow: reject-publish}
bindings:
  - {source: events, destination: healthy}
  - {source: events, destination: full}
publishers:
  - name: app
    exchange: events
    count: 4
    confirm: {strategy: single}
    retry: {max_attempts: 3}
consumers:
  - {name: reader, queue: healthy}
  - {name: late, queue: full, start: 10s}
expect: {failed: 3, queues.healthy.duplicates: 6, duplicates_by_cause.published_again: 6}
