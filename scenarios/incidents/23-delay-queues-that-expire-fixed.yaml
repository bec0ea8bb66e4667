# The delay queue is classic, so each declaration gives it another 7 s.
exchanges:
  - {name: delays, type: direct}
queues:
  - {name: jobs}
  - name: delay-6s
    arguments:
      x-queue-type: classic
      x-message-ttl: 6000
      x-expires: 7000
      x-dead-letter-exchange: ""
      x-dead-letter-routing-key: jobs
bindings:
  - {source: delays, destination: delay-6s, routing_key: delay-6s}
publishers:
  - name: app
    exchange: delays
    routing_key: delay-6s
    declare_queues: [delay-6s]
    declare_on: publish
    rate: 2/s
    count: 60
    persistent: true
    confirm: {strategy: single}
consumers:
  - {name: worker, queue: jobs}
expect: {processed: 60, lost: 0}
