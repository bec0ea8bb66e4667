queues: [{name: a}]
publishers: [{name: p, routing_key: a, rate: 10/s}]
consumers: [{name: c, queue: a, handler: {delay: 10min, time: 5ms}}]
expect: {lost: 0}
