queues: [{name: a, arguments: {x-max-length: 1000, x-dead-letter-exchange: "", x-dead-letter-routing-key: d}}, {name: d}]
publishers: [{name: p, routing_key: a, rate: 1000/s}]
consumers: [{name: c, queue: a, prefetch: 10, handler: {time: 1s}}]
expect: {lost: 0}
