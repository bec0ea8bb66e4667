extends: spring-boot-2
consumer:
  - unless: {ack: no_ack}
    set: {prefetch: 1}
publisher: []
