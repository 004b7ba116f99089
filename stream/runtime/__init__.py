"""What every role needs: Kafka clients, topics and dead letters."""
