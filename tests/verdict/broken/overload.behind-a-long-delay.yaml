queues: [{name: w, arguments: {x-message-ttl: 300000, x-dead-letter-exchange: "", x-dead-letter-routing-key: a}}, {name: a}, {name: z}]
publishers: [{name: p, routing_key: w, rate: 100/s}, {name: pz, routing_key: z, rate: 1/s}]
consumers: [{name: c, queue: a, prefetch: 10, handler: {time: 1s}}, {name: cz, queue: z}]
expect: {lost: 0}
