queues: [{name: a}]
publishers: [{name: p, routing_key: a, rate: 1/s}]
consumers: [{name: c, queue: a, prefetch: 500, batch: {size: 500, timeout: 5min}}]
expect: {lost: 0}
