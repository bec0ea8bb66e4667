queues: [{name: a}, {name: b}]
publishers: [{name: p, routing_key: a, rate: {burst: {size: 10000, every: 1h}}}]
consumers: [{name: c1, queue: a, prefetch: 10, handler: {time: 10ms, publish: {routing_key: b}}}, {name: c2, queue: b, prefetch: 10, handler: {time: 20ms}}]
expect: {lost: 0}
