# With confirm_publish the caller waits, and then gets an error. Nothing goes unnoticed.
queues:
  - {name: celery}
publishers:
  - name: web
    client: celery
    routing_key: celery
    rate: 5/s
    count: 300
    confirm: {strategy: single, timeout: 5s}
consumers:
  - {name: worker, queue: celery, client: celery}
faults:
  - {kind: memory_alarm, at: 10s, for: 40s}
  - {kind: connection_reset, target: web, at: 30s}
expect: {lost: 0, failed: {min: 1}}
