queues: [{name: a}]
publishers: [{name: p, routing_key: a, rate: 1/s}]
consumers: [{name: c, queue: a, prefetch: 1, concurrency: 64, handler: {time: {exponential: 5min}}}]
expect: {lost: 0}
