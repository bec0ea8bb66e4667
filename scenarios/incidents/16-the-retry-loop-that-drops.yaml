# A message expires into the retry queue, and is dropped on its way back, as no rejection is part of the cycle.
# https://github.com/rabbitmq/rabbitmq-server/issues/737
queues:
  - name: work
    arguments: {x-message-ttl: 5000, x-dead-letter-exchange: "", x-dead-letter-routing-key: retry}
  - name: retry
    arguments: {x-message-ttl: 30000, x-dead-letter-exchange: "", x-dead-letter-routing-key: work}
publishers:
  - {name: app, routing_key: work, count: 10}
consumers:
  - name: worker
    queue: work
    start: 20s
expect: {lost_by_cause.dead_letter_cycle: 10}
