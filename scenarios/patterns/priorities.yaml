# Priorities 0 to 9 on a queue whose maximum is 5. Everything from 5 up counts as 5, and keeps its order of arrival.
queues:
  - {name: work, arguments: {x-max-priority: 5}}
publishers:
  - name: app
    routing_key: work
    count: 10
    classes:
      - {name: p0, count: 1, priority: 0}
      - {name: p1, count: 1, priority: 1}
      - {name: p2, count: 1, priority: 2}
      - {name: p3, count: 1, priority: 3}
      - {name: p4, count: 1, priority: 4}
      - {name: p5, count: 1, priority: 5}
      - {name: p6, count: 1, priority: 6}
      - {name: p7, count: 1, priority: 7}
      - {name: p8, count: 1, priority: 8}
      - {name: p9, count: 1, priority: 9}
consumers:
  - {name: worker, queue: work, start: 1s, prefetch: 1, handler: {time: 1s}}
expect:  # One is finished each second, from 2 s on.
  consumers.worker.classes:
    p5.latency_ms.max: {min: 2000, max: 2100}
    p6.latency_ms.max: {min: 3000, max: 3100}
    p7.latency_ms.max: {min: 4000, max: 4100}
    p8.latency_ms.max: {min: 5000, max: 5100}
    p9.latency_ms.max: {min: 6000, max: 6100}
    p4.latency_ms.max: {min: 7000, max: 7100}
    p3.latency_ms.max: {min: 8000, max: 8100}
    p2.latency_ms.max: {min: 9000, max: 9100}
    p1.latency_ms.max: {min: 10000, max: 10100}
    p0.latency_ms.max: {min: 11000, max: 11100}
