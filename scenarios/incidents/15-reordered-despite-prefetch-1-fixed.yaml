# With a limit it returns to the front.
queues:
  - name: ordered
    arguments: {x-queue-type: quorum, x-single-active-consumer: true, x-delivery-limit: 100}
publishers:
  - name: app
    routing_key: ordered
    count: 3
    classes: [{name: a}, {name: b}, {name: c}]
    order: [a, b, c]
consumers:
  - name: worker
    queue: ordered
    start: 1s
    prefetch: 1
    handler: {on_failure: nack_requeue}
    classes:
      - {name: a, fail_first: 1}
expect: {processed: 3, reordered: 0}
