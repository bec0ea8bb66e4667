network: {rtt: 6ms}
queues: [{name: a}]
publishers: [{name: p, routing_key: a, rate: 100/s, confirm: {strategy: single}, retry: {}}]
consumers: [{name: c2, queue: a, prefetch: 10, handler: {time: 9ms}}]
faults: [{kind: connection_reset, target: p, at: 2s, for: 27s}]
expect: {lost: 0}
