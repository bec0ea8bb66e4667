exchanges: [{name: x, type: fanout}]
queues: [{name: a, arguments: {x-queue-type: stream}}, {name: b}]
bindings: [{source: x, destination: a}, {source: x, destination: b}]
publishers: [{name: p, exchange: x, rate: 100/s}]
consumers: [{name: c, queue: b, ack: manual, handler: {time: 2ms, failure_rate: 0.1}}]
expect: {unmodelled: {max: 100000}}
