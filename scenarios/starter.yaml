# Put in your own queues, rates, sizes and handler times.
#   brokersim run FILE      one run
#   brokersim compare FILE  the confirm strategies side by side
#   brokersim keys          everything that a scenario can say
description: One publisher, one queue and one consumer, and a broker that is killed. `brokersim init` writes this one.
network: {rtt: 1ms}

queues:
  - {name: jobs, arguments: {x-queue-type: quorum}}  # without the argument, a classic queue

publishers:
  - name: api
    routing_key: jobs  # with no `exchange`, the name of a queue
    count: 10000
    rate: 2000/s  # without it, as fast as it can
    size: 1KiB
    persistent: true
    confirm: {strategy: async, window: 100, timeout: 5s}  # none | single | batch | async | transaction
    retry: {max_attempts: 5, initial_interval: 100ms}  # without it, nothing is published twice

consumers:
  - name: worker
    queue: jobs
    prefetch: 100
    ack: after_handler
    handler: {time: {exponential: 200us}}

faults:
  - {kind: broker_kill, at: 2s, for: 1s}  # or broker_restart, power_loss, connection_reset

expect: {confirmed_lost: 0}  # the exit status is 1 if it fails; `lost: 0` is stricter
