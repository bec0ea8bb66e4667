# Scheduled tasks wait unacknowledged in the worker. After 30 min the broker closes the channel, and the worker dies.
# https://github.com/openedx/openedx-platform/issues/32811
duration: 3h
broker: {consumer_timeout: 30min}
queues:
  - {name: celery}
publishers:
  - name: lms
    routing_key: celery
    rate: 1/min
    count: 50
    classes:
      - {name: scheduled, count: 1}
      - {name: prompt, count: 49}
consumers:
  - name: worker
    client: celery
    queue: celery
    on_channel_error: crash
    max_restarts: 0
    handler: {time: 1s}
    classes:
      - {name: scheduled, delay: 60min}
expect: {consumers.worker.channel_errors: 1, consumers.worker.breakdowns: 1, parked: {min: 19}}
