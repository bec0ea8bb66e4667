name: shop
seed: 5
network: {rtt: 10ms}
queues: [{name: q, arguments: {x-queue-type: quorum}}]
publishers:
  - {name: p, routing_key: q, count: 300, rate: {poisson: 1000/s}, persistent: true, retry: {max_attempts: 9},
     confirm: {strategy: async, window: 20}}
consumers: [{name: c, queue: q, handler: {time: {exponential: 500us}}}]
faults: [{kind: connection_reset, target: p, at: 150ms}]
expect: {lost: 0}
