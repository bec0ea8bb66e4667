# The exchange was never declared. Its 404 closes the channel before the commit, which is skipped without a word.
# https://github.com/spring-projects/spring-amqp/issues/2303
queues:
  - {name: audit}
publishers:
  - name: api
    exchange: events
    routing_key: created
    declare: false
    rate: 5/s
    count: 20
    persistent: true
    confirm:
      strategy: transaction
      window: 1
      commit_after: 20ms  # the rest of the request
      when_closed: skip_commit
consumers:
  - {name: auditor, queue: audit}
expect:
  lost_by_cause.channel_error: 20
  failed: 0  # no caller learns of it
  processed: 0
