description: "Spring Boot 2, with `RabbitTemplate` and the simple listener container."
extends: spring-common
consumer:
  - set: {handler: {"retry?": {max_attempts: 3}}}
publisher:
  - set: {"retry?": {max_attempts: 3}}
