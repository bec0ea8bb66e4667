# default-requeue-rejected: false, with a dead-letter queue. Without one the loop would become a loss.
queues:
  - {name: orders, arguments: {x-dead-letter-exchange: "", x-dead-letter-routing-key: parked}}
  - {name: parked}
publishers:
  - name: shop
    routing_key: orders
    count: 100
    classes:
      - {name: poison, count: 1}
      - {name: normal, count: 99}
consumers:
  - name: listener
    client: spring-boot-3
    queue: orders
    handler: {time: 1ms, on_failure: nack}
    classes:
      - {name: poison, failure_rate: 1}
expect: {outcome: drained, lost: 0, processed: 99, queues.parked.ready: 1}
