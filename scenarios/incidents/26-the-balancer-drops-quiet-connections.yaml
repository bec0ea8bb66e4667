# A load balancer forgets a publisher's connection while it is quiet, and the next publish never arrives.
# https://github.com/ruby-amqp/hutch/issues/193
network: {idle_timeout: 350s}
queues:
  - {name: events}
publishers:
  - name: app
    routing_key: events
    persistent: true
    heartbeat: 0s
    rate: {at: [0s, 1min, 11min, 12min, 30min]}
consumers:
  - {name: worker, queue: events}
expect:
  lost_by_cause.idle_timeout: 2  # Each one that follows a long pause
  processed: 3
