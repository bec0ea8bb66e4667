# A failure is requeued by default, and a classic queue sets no limit.
# https://github.com/spring-projects/spring-boot/issues/7631
queues:
  - {name: orders}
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
    handler: {time: 1ms}
    classes:
      - {name: poison, failure_rate: 1}
expect: {outcome: livelock, looping.message: shop/1, processed: 99}
