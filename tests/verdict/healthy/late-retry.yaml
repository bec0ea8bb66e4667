queues: [{name: a, arguments: {x-dead-letter-exchange: "", x-dead-letter-routing-key: w}}, {name: w, arguments: {x-message-ttl: 120000, x-dead-letter-exchange: "", x-dead-letter-routing-key: a}}]
publishers: [{name: p, routing_key: a, rate: 10/s}]
consumers: [{name: c, queue: a, prefetch: 10, handler: {time: 5ms, on_failure: reject, fail_first: 2}}]
expect: {lost: 0}
