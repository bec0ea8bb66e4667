# During an alarm the broker stops reading. delay() returns, and the tasks go when the web process is replaced.
# https://github.com/celery/celery/issues/5410
queues:
  - {name: celery}
publishers:
  - name: web
    client: celery
    routing_key: celery
    rate: 5/s
    count: 300
    confirm: {strategy: none}
consumers:
  - {name: worker, queue: celery, client: celery}
faults:
  - {kind: memory_alarm, at: 10s, for: 40s}
  - {kind: connection_reset, target: web, at: 30s}
expect: {lost_by_cause.blocked_by_alarm: {min: 100}, failed: 0}
