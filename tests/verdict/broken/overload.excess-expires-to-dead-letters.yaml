queues: [{name: a, arguments: {x-message-ttl: 5000, x-dead-letter-exchange: "", x-dead-letter-routing-key: d}}, {name: d}]
publishers: [{name: p, routing_key: a, rate: 100/s}]
consumers: [{name: c, queue: a, prefetch: 1, handler: {time: 1s}}]
expect: {lost: 0}
