extends: spring-common
consumer:
  - set: {handler: {"retry?": {max_attempts: 3}}}
publisher:
  - set: {"retry?": {max_attempts: 3}}
