# The consumer takes no more messages, finishes its call, acknowledges it, and then exits.
queues:
  - {name: jobs}
publishers:
  - name: api
    routing_key: jobs
    count: 5
    persistent: true
    confirm: {strategy: single}
consumers:
  - name: pod
    queue: jobs
    prefetch: 1
    handler: {time: 10s}
    on_stop: finish_call
    grace_period: 30s
faults:
  - {kind: consumer_stop, target: pod, at: 15s, for: 5s}
expect:
  processed: 5
  duplicates: 0
  consumers.pod.interrupted_calls: 0
