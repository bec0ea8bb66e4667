description: "Spring Boot 1, with `RabbitTemplate` and the simple listener container."
extends: spring-boot-2
consumer:
  - unless: {ack: no_ack}
    set: {prefetch: 1}
publisher: []
