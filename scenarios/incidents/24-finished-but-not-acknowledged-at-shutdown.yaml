# On SIGTERM the connection closes first. The running call ends, no ack goes, and the message runs again.
# https://github.com/ag2ai/faststream/issues/1648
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
    on_stop: close
    grace_period: 30s
faults:
  - {kind: consumer_stop, target: pod, at: 15s, for: 5s}
expect:
  processed: 5
  duplicates: 1
  consumers.pod.interrupted_calls: 0
