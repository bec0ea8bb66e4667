# The queue argument lifts the limit.
broker: {version: "4.2"}
queues:
  - name: endpoint
    arguments: {x-queue-type: quorum, x-delivery-limit: -1}
publishers:
  - {name: app, routing_key: endpoint, count: 10}
consumers:
  - name: handler
    queue: endpoint
    prefetch: 1
    handler: {time: 10ms, fail_first: 25, on_failure: reject_requeue}
expect: {lost: 0, processed: 10}
