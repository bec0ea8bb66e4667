queues: [{name: a, arguments: {x-dead-letter-exchange: "", x-dead-letter-routing-key: d}}, {name: d}, {name: z}]
publishers: [{name: p, routing_key: a, rate: 5/min}, {name: pz, routing_key: z, rate: 1/s}]
consumers: [{name: c, queue: a, handler: {failure_rate: 1, on_failure: reject}}, {name: cz, queue: z}]
expect: {lost: 0}
