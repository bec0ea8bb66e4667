exchanges: [{name: x, type: topic}]
queues: [{name: a}, {name: b}, {name: audit}]
bindings: [{source: x, destination: a, routing_key: new}, {source: x, destination: b, routing_key: paid}, {source: x, destination: audit, routing_key: "#"}]
publishers: [{name: p, exchange: x, routing_key: new, rate: 100/s, count: 100}]
consumers: [{name: ca, queue: a, start: 10s, handler: {publish: {exchange: x, routing_key: paid}}}, {name: cb, queue: b}, {name: cm, queue: audit}]
faults: [{kind: binding_removed, target: audit, at: 5s, for: 20s}]
expect: {lost: 0}
