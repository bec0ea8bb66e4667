queues: [{name: a, arguments: {x-dead-letter-exchange: "", x-dead-letter-routing-key: w}}, {name: w, arguments: {x-message-ttl: 60000, x-dead-letter-exchange: "", x-dead-letter-routing-key: a}}]
publishers: [{name: p, routing_key: a, rate: 80/s}]
consumers: [{name: c, queue: a, prefetch: 10, handler: {time: 10ms, on_failure: reject, failure_rate: 0.5}}]
expect: {lost: 0}
