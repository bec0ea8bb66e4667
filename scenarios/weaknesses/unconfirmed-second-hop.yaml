name: unconfirmed-second-hop
description: The handler publishes each message onward, and acknowledges without waiting for a confirm.
broker: {nodes: 3, leaders: {shipping: node2}}
network: {cluster_rtt: 2ms}

queues:
  - {name: orders, arguments: {x-queue-type: quorum}}
  - {name: shipping, arguments: {x-queue-type: quorum}}

publishers:
  - name: shop
    routing_key: orders
    count: 1000
    rate: 200/s
    persistent: true
    confirm: {strategy: async, window: 100}
    outbox: {store: durable}

consumers:
  - name: worker
    queue: orders
    prefetch: 20
    handler: {time: 1ms, publish: {routing_key: shipping}}
  - {name: shipper, queue: shipping, prefetch: 20, handler: {time: 1ms}}

expect: {lost: 0}
