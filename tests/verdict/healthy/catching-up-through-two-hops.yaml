queues: [{name: a}, {name: b}]
publishers: [{name: p, routing_key: a, rate: 100/s}]
consumers: [{name: c1, queue: a, prefetch: 10, handler: {time: 6ms, publish: {routing_key: b}}}, {name: c2, queue: b, prefetch: 10, handler: {time: 9ms}}]
faults: [{kind: consumer_crash, target: c1, at: 2s, for: 27s}]
expect: {lost: 0}
