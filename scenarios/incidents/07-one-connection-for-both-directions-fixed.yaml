# A connection that only consumes is never blocked, so the backlog shrinks and the alarm clears.
broker:
  memory_alarm: {messages: 2000}
queues:
  - {name: work}
publishers:
  - name: producer
    routing_key: work
    rate: 2000/s
    count: 10000
consumers:
  - name: actor
    queue: work
    prefetch: 10
    handler: {time: 1ms}
expect: {outcome: drained, processed: 10000, alarms.raised: {min: 1}}
