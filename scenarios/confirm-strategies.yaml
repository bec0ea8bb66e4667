name: confirm-strategies
description: A shop publishes orders as fast as it can, and the broker is killed in the middle.
duration: 6s
network: {rtt: 5ms}

queues:
  - {name: orders, arguments: {x-queue-type: quorum}}

publishers:
  - name: shop
    routing_key: orders
    until: 5s
    persistent: true
    mandatory: true
    confirm: {strategy: async, window: 100, timeout: 5s}
    retry: {max_attempts: 5, initial_interval: 100ms, multiplier: 2}

consumers:
  - name: warehouse
    queue: orders
    prefetch: 500
    handler: {time: {exponential: 10us}}

faults:
  - {kind: broker_kill, at: 2s, for: 1s}

# The strategy `none` does not meet this.
expect: {lost: 0}
