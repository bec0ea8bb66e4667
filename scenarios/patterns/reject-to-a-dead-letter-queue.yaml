# What the worker rejects goes to a queue of its own. The result says who processed what.
queues:
  - {name: work, arguments: {x-dead-letter-exchange: "", x-dead-letter-routing-key: dead}}
  - {name: dead}
publishers:
  - name: app
    routing_key: work
    count: 100
    classes: [{name: good, count: 9}, {name: bad, count: 1}]
consumers:
  - name: worker
    queue: work
    classes:
      - {name: bad, failure_rate: 1, on_failure: reject}
  - {name: logger, queue: dead}
expect: {lost: 0, dead_lettered: 10, consumers.worker.processed: 90, consumers.logger.processed: 10}
