"""Replay step scripts on a real RabbitMQ, or on `brokersim serve`. docs/scripts.md is the manual."""
