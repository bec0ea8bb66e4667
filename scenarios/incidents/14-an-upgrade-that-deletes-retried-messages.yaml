# From 4.0 a quorum queue drops a message after 20 redeliveries. With --set broker.version=3.13 nothing is lost.
# https://github.com/Particular/NServiceBus.RabbitMQ/issues/1688
broker: {version: "4.2"}
queues:
  - name: endpoint
    arguments: {x-queue-type: quorum}
publishers:
  - {name: app, routing_key: endpoint, count: 10}
consumers:
  - name: handler
    queue: endpoint
    prefetch: 1
    handler: {time: 10ms, fail_first: 25, on_failure: reject_requeue}
expect: {lost_by_cause.delivery_limit: 10, consumers.handler.handler_calls: 210}
