# With a prefetch of 1 the free listener takes all the quick jobs.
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
    prefetch: 1
    handler: {time: 100ms}
    classes:
      - {name: slow, time: 60s}
expect:
  consumers.listener.classes.quick.latency_ms.max: {max: 11000}
  consumers.listener.instances[1].handler_calls: 100
