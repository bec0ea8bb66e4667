queues: [{name: a}]
publishers: [{name: p, routing_key: a, rate: {burst: {size: 1000, every: 5min}}}]
consumers: [{name: c, queue: a, client: pika}]
faults: [{kind: broker_restart, at: 30s}]
expect: {lost: 0}
