# Quorum queues, confirms with retry and at-least-once dead-lettering: nothing is lost to a kill or to resets.
name: orders
seed: 1
duration: 60s
broker: {nodes: 1, fsync: 2ms}
network: {rtt: 1ms}

exchanges:
  - {name: orders, type: topic, arguments: {alternate-exchange: unrouted}}
  - {name: unrouted, type: fanout}
queues:
  - name: billing
    arguments:
      x-queue-type: quorum
      x-dead-letter-exchange: ""
      x-dead-letter-routing-key: parked
      x-dead-letter-strategy: at-least-once
      x-overflow: reject-publish
  - {name: parked, arguments: {x-queue-type: quorum}}
  - {name: backup}
bindings:
  - {source: orders, destination: billing, routing_key: "order.#"}
  - {source: unrouted, destination: backup}

publishers:
  - name: shop
    exchange: orders
    routing_key: order.created
    count: 100000
    rate: 2000/s
    size: 1KiB
    persistent: true
    mandatory: true
    confirm: {strategy: async, window: 100, timeout: 5s}
    retry: {max_attempts: 5, initial_interval: 100ms, multiplier: 2}
    classes:
      - {name: normal, share: 0.999}
      - {name: poison, share: 0.001}

consumers:
  - name: biller
    queue: billing
    prefetch: 50
    ack: after_handler
    handler: {time: {exponential: 300us}, failure_rate: 0.01, on_failure: reject}
    classes:
      - {name: poison, failure_rate: 1}

faults:
  - {kind: broker_kill, at: 20s, for: 5s}
  - {kind: connection_reset, target: shop, every: {exponential: 15s}}

expect: {lost: 0, duplicates: {max: 500}}
