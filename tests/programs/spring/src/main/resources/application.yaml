spring:
  main.banner-mode: "off"
  rabbitmq:
    addresses: ${AMQP_URL}
    template.reply-timeout: 2s
logging.level.root: warn

---
# A send that returns is taken for a send that arrived, and an order is given up as soon as it is delivered.
spring:
  config.activate.on-profile: buggy
  rabbitmq:
    publisher-confirm-type: none
    listener.simple.acknowledge-mode: none

---
spring:
  config.activate.on-profile: fixed
  rabbitmq:
    publisher-confirm-type: simple
    listener.simple.acknowledge-mode: auto
