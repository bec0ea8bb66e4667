name: careless
description: Every setting is the fastest one, and five things go wrong in turn.
duration: 60s
network: {rtt: 20ms}

queues:
  - {name: orders}
publishers:
  - {name: shop, routing_key: orders, rate: 300/s, until: 16s}
consumers:
  - {name: warehouse, queue: orders, ack: no_ack, prefetch: 50, handler: {time: 4ms}}

faults:
  - {kind: connection_reset, target: shop, at: 2s}
  - {kind: consumer_crash, at: 4s, for: 3s}
  - {kind: broker_restart, at: 6s, for: 1s}
  - {kind: power_loss, at: 11s, for: 2s}
  - {kind: publisher_crash, at: 12s, for: 2s}
