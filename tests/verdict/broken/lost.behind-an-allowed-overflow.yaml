exchanges: [{name: x, type: fanout}]
queues: [{name: metrics, arguments: {x-max-length: 10}}, {name: orders}]
bindings: [{source: x, destination: metrics}, {source: x, destination: orders}]
publishers: [{name: p, exchange: x, rate: 100/s, count: 1000, persistent: true, confirm: {strategy: async}, outbox: {store: durable}}]
consumers: [{name: c, queue: orders, ack: no_ack, handler: {time: 20ms}}]
faults: [{kind: consumer_crash, at: 5s, for: 100ms}]
expect: {lost_by_cause.overflow: {max: 1000}}
