exchanges: [{name: x, type: fanout}]
queues: [{name: a, arguments: {x-message-ttl: 10}}, {name: b}]
bindings: [{source: x, destination: a}, {source: x, destination: b}]
publishers: [{name: p, exchange: x, rate: 100/s, count: 1000}]
consumers: [{name: c, queue: b, prefetch: 1, handler: {time: 2ms, failure_rate: 0.1, on_failure: reject}}]
expect: {lost_by_cause.expired: {max: 1000}}
