steps:
  - {op: queue.declare, queue: q}
