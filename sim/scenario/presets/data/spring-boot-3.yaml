description: "Spring Boot 3, with `RabbitTemplate` and the simple listener container."
extends: spring-common
consumer:
  - set: {handler: {"retry?": {max_attempts: 3}}}
publisher:
  - set: {"retry?": {max_attempts: 3}}
