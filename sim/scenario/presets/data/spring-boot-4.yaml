extends: spring-common
consumer:
  - set: {handler: {"retry?": {max_attempts: 4}}}
publisher:
  - set: {"retry?": {max_attempts: 4}}
