# Both TTLs are 10 s. A queue's TTL is the same for all, so the head always expires first. A message's own TTL is
# looked at only at the head, so here it waits behind one that lives for a minute.
queues:
  - {name: by_queue, arguments: {x-message-ttl: 10000}}
  - {name: by_message}
publishers:
  - {name: plain, routing_key: by_queue, count: 10}
  - name: marked
    routing_key: by_message
    count: 10
    classes:
      - {name: patient, count: 1, ttl: 60s}
      - {name: short, count: 9, ttl: 10s}
expect:
  lost_by_cause.expired: 20
  queues.by_queue.max_overstay_ms: 0
  queues.by_message.max_overstay_ms: {min: 49900, max: 50000}
