"""Replay step scripts on a real RabbitMQ, or on `brokersim serve`. docs/reference/scripts.md is the manual."""
