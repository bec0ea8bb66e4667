# A global prefetch counts for the whole channel. It needs classic queues, and RabbitMQ 4.2 or older.
exchanges:
  - {name: uploads, type: fanout}
queues: [{name: resize}, {name: scan}]
bindings:
  - {source: uploads, destination: resize}
  - {source: uploads, destination: scan}
publishers:
  - {name: site, exchange: uploads, count: 1}
consumers:
  - name: worker
    queue: [resize, scan]
    instances: 2
    prefetch: 1
    global_prefetch: true
    handler: {time: 10s}
expect:
  consumers.worker.instances[0].handler_calls: 1
  consumers.worker.instances[1].handler_calls: 1
  consumers.worker.latency_ms.max: {max: 10100}
