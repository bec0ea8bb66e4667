queues: [{name: a}]
publishers: [{name: p, routing_key: a, rate: 100/s}]
consumers: [{name: c, queue: a, prefetch: 10, handler: {time: 5ms}}]
faults: [{kind: consumer_crash, at: 30s, every: 1h, for: 20min}]
expect: {lost: 0}
