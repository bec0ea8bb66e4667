# Many confirms are outstanding, so one sync covers them all.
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
    confirm: {strategy: async, window: 1000}
consumers:
  - {name: worker, queue: jobs}
expect:
  lost: 0
  publishers.app.throughput: {min: 500}
