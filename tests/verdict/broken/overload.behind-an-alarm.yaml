broker: {memory_alarm: {messages: 500}}
queues: [{name: a}]
publishers: [{name: p, routing_key: a, rate: 100/s, persistent: true, confirm: {strategy: async}, outbox: {store: durable}}]
consumers: [{name: c, queue: a, prefetch: 10, handler: {time: 20ms}}]
expect: {lost: 0}
