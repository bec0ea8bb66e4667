queues: [{name: a}]
publishers: [{name: p, routing_key: a, rate: 1/min}]
consumers: [{name: c, queue: a, prefetch: 1, concurrency: 4, handler: {time: 90s}}]
expect: {lost: 0}
