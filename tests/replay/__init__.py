"""Replay step scripts on a real RabbitMQ. docs/scripts.md is the manual."""
