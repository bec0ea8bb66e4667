queues: [{name: a}]
publishers: [{name: p, routing_key: a, rate: 110/s}]
consumers: [{name: c, queue: a, prefetch: 2000, batch: {size: 1000, time: 10s}}]
expect: {lost: 0}
