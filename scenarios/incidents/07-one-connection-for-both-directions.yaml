# The backlog raises an alarm, which blocks the publisher and with it the acks that would shrink the backlog.
# https://github.com/santanusinha/dropwizard-rabbitmq-actors/issues/72
broker:
  memory_alarm: {messages: 2000}
queues:
  - {name: work}
publishers:
  - name: producer
    connection: service
    routing_key: work
    rate: 2000/s
    count: 10000
consumers:
  - name: actor
    connection: service
    queue: work
    prefetch: 10
    handler: {time: 1ms}
expect:
  outcome: stalled
  stuck: {min: 6000}
  waiting[1].who: actor
