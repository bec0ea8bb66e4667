# What the full queue refuses goes to a spill queue, and is replayed to that one queue. The publisher leaves nacks alone.
exchanges:
  - {name: events, type: fanout}
queues:
  - {name: healthy}
  - name: full
    arguments: {x-max-length: 1, x-overflow: reject-publish-dlx, x-dead-letter-exchange: "", x-dead-letter-routing-key: spill}
  - {name: spill}
bindings:
  - {source: events, destination: healthy}
  - {source: events, destination: full}
publishers:
  - name: app
    exchange: events
    count: 4
    confirm: {strategy: single}
    on_nack: ignore
consumers:
  - {name: reader, queue: healthy}
  - {name: late, queue: full, start: 10s}
  - {name: replay, queue: spill, start: 20s, handler: {publish: {routing_key: full}}}
expect: {processed: 4, duplicates: 0, consumers.late.processed: 4}
