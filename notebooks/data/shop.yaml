name: shop
definitions: definitions.json

publishers:
  - name: shop
    exchange: orders
    rate: 100/s
    until: 30s
    persistent: true
    mandatory: true
    confirm: {strategy: async, timeout: 5s}
    retry: {max_attempts: 5}
    classes:
      - {name: created, share: 0.8, routing_key: order.created}
      - {name: refunded, share: 0.2, routing_key: order.refunded}
consumers:
  - {name: biller, queue: billing, prefetch: 20, handler: {time: 2ms, failure_rate: 0.03, on_failure: reject}}
  - {name: shipper, queue: shipping, prefetch: 20, handler: {time: 5ms}}

# A deployment.
faults:
  - {kind: consumer_crash, target: shipper, at: 10s, for: 8s}

expect: {lost: 0}
