queues: [{name: a}]
publishers: [{name: p, routing_key: a, rate: 5000/s}]
consumers: [{name: c, queue: a, instances: 2, prefetch: 100, concurrency: 8, handler: {time: 1ms}}]
faults: [{kind: consumer_crash, instance: 1, at: 30s, for: 1h}]
expect: {lost: 0}
