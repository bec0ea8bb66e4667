name: sample
duration: 1s
network: {rtt: 2ms}
queues:
  - {name: q, arguments: {x-message-ttl: 60000}}
publishers:
  - {name: p, routing_key: q, count: 3, rate: 1000/s}
consumers:
  - {name: c, queue: q}
faults:
  - {kind: connection_reset, target: p, at: 1500us}
