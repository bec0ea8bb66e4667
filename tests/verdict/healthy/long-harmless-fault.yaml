queues: [{name: a}]
publishers: [{name: p, routing_key: a, rate: 5000/s}]
consumers: [{name: c, queue: a, prefetch: 100, concurrency: 8, handler: {time: 1ms}}]
faults: [{kind: latency_spike, delay: 1ms, at: 30s, for: 1h}]
expect: {lost: 0}
