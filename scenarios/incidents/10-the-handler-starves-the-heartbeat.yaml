# One thread does the work and the I/O. The broker closes the silent connection before the ack, every time.
# https://github.com/pika/pika/issues/418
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
      blocks_heartbeats: true
broker: {consumer_timeout: 1d}  # There was none at the time.
expect: {outcome: livelock, looping.message: app/1, duplicates: {min: 10}, stuck: 2}
