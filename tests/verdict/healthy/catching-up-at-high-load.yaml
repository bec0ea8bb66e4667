queues: [{name: a}, {name: b}]
publishers: [{name: p, routing_key: a, rate: 100/s}]
consumers: [{name: c1, queue: a, prefetch: 10, handler: {time: 6ms, publish: {routing_key: b}}}, {name: c2, queue: b, prefetch: 10, handler: {time: 8ms}}]
faults: [{kind: consumer_crash, target: c1, at: 1s, for: 25s}]
expect: {lost: 0}
