queues: [{name: a}]
publishers: [{name: p, routing_key: a, rate: 100/s}]
consumers: [{name: c, queue: a, start: 58s, prefetch: 10, handler: {time: 20ms}}]
expect: {lost: 0}
