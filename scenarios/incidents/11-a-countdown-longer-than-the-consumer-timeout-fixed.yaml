# The timeout is longer than the countdown. A delay in the broker, as in patterns/delay-queue.yaml, needs no such change.
duration: 3h
broker: {consumer_timeout: 2h}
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
expect: {consumers.worker.channel_errors: 0, processed: 50}
