# Each publish waits for a round trip and a sync of a slow disk: about 10 messages a second.
# https://github.com/streadway/amqp/issues/201
duration: 20s
broker: {fsync: 90ms}
network: {rtt: 5ms}
queues:
  - {name: jobs, arguments: {x-queue-type: quorum}}  # Classic queues synced too at the time; today only these do.
publishers:
  - name: app
    routing_key: jobs
    persistent: true
    until: 10s
    confirm: {strategy: single}
consumers:
  - {name: worker, queue: jobs}
expect:
  lost: 0
  publishers.app.throughput: {max: 12}
