queues: [{name: w, arguments: {x-message-ttl: 90000, x-dead-letter-exchange: "", x-dead-letter-routing-key: a}}, {name: a}]
publishers: [{name: p, routing_key: w, rate: 10/s}]
consumers: [{name: c, queue: a}]
expect: {lost: 0}
