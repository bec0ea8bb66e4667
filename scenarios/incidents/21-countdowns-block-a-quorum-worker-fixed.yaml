# On a classic queue the prefetch grows. A delay in the broker, as in patterns/delay-queue.yaml, suits quorum queues too.
duration: 2h
broker: {version: "3.13", consumer_timeout: 3h}
queues:
  - {name: celery, arguments: {x-queue-type: classic}}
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
  consumers.worker.classes.prompt.latency_ms.p50: {max: 10000}
