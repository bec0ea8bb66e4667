# Celery raises a global prefetch for each countdown. A quorum queue has none, so four countdowns block the worker.
# https://github.com/rabbitmq/rabbitmq-server/issues/11948
duration: 2h
broker: {version: "3.13", consumer_timeout: 3h}
queues:
  - {name: celery, arguments: {x-queue-type: quorum}}
publishers:
  - name: app
    client: celery
    routing_key: celery
    count: 14
    classes:
      - {name: scheduled, count: 4}
      - {name: prompt, count: 10}
consumers:
  - name: worker
    client: celery
    queue: celery
    handler: {time: 1s}
    classes:
      - {name: scheduled, delay: 1h}
expect:
  processed: 14
  consumers.worker.classes.prompt.latency_ms.p50: {min: 3600000}
