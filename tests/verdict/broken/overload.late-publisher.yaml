queues: [{name: a}]
publishers: [{name: p, routing_key: a, rate: 50/s}, {name: q, routing_key: a, start: 57s, rate: 100/s}]
consumers: [{name: c, queue: a, prefetch: 10, handler: {time: 10ms}}]
expect: {lost: 0}
