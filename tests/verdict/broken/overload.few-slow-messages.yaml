queues: [{name: a}]
publishers: [{name: p, routing_key: a, rate: 2/min}]
consumers: [{name: c, queue: a, prefetch: 1, handler: {time: 45s}}]
expect: {lost: 0}
