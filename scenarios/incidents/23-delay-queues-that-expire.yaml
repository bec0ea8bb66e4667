# The delay queue is declared before each publish, but that renews the lease of a classic queue only.
# https://github.com/symfony/symfony/issues/57867
exchanges:
  - {name: delays, type: direct}
queues:
  - {name: jobs}
  - name: delay-6s
    arguments:
      x-queue-type: quorum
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
expect: {processed: 24, lost_by_cause.queue_deleted: 36}
