# The work runs on another thread.
duration: 1d
queues:
  - {name: tasks}
publishers:
  - {name: app, routing_key: tasks, count: 3}
consumers:
  - name: worker
    client: pika
    reconnect: true
    queue: tasks
    prefetch: 1
    heartbeat: 600s
    handler:
      time: 40min
      blocks_heartbeats: false
broker: {consumer_timeout: 1d}  # There was none at the time.
expect: {outcome: drained, processed: 3, duplicates: 0}
