# The plain pipeline whose speed docs/reference/speed.md gives.
duration: 1d
network: {rtt: 0.5ms}
queues: [{name: q}]
publishers: [{name: p, routing_key: q, count: 5000000, persistent: true, confirm: {strategy: async, window: 100}}]
consumers: [{name: c, queue: q, prefetch: 100, handler: {time: {exponential: 20us}}}]
