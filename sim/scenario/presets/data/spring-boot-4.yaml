description: "Spring Boot 4, with `RabbitTemplate` and the simple listener container."
extends: spring-common
consumer:
  - set: {handler: {"retry?": {max_attempts: 4}}}
publisher:
  - set: {"retry?": {max_attempts: 4}}
