# A prefetch counts for each subscription, so one worker takes the job from both queues while the other idles.
# https://github.com/php-amqplib/php-amqplib/issues/607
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
    handler: {time: 10s}
expect:
  consumers.worker.instances[0].handler_calls: 2
  consumers.worker.instances[1].handler_calls: 0
  consumers.worker.latency_ms.max: {min: 20000}
