# With a prefetch of 250 the jobs are split at once, and half of them wait behind the slow one.
# https://github.com/spring-projects/spring-amqp/issues/835
queues:
  - {name: jobs}
publishers:
  - name: app
    routing_key: jobs
    count: 101
    classes:
      - {name: slow, count: 1}
      - {name: quick, count: 100}
consumers:
  - name: listener
    client: spring-boot-3
    queue: jobs
    instances: 2
    handler: {time: 100ms}
    classes:
      - {name: slow, time: 60s}
expect:
  consumers.listener.client_wait_ms.p99: {min: 60000}
  consumers.listener.queue_wait_ms.p99: {max: 100}
  consumers.listener.instances[1].handler_calls: 50
