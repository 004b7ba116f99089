name: wiredesk

x-environment: &environment
  WIREDESK_KAFKA: kafka:19092
  WIREDESK_REDIS: redis://redis:6379
  WIREDESK_HEALTH_PORT: "8080"

x-role: &role
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  environment: *environment
  depends_on:
    kafka: { condition: service_healthy }
    redis: { condition: service_healthy }
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/readyz', timeout=3)"]
    interval: 10s
    timeout: 5s
    start_period: 10m # A worker's first start downloads its model.

services:
  kafka:
    image: apache/kafka:4.2.0
    restart: unless-stopped
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: INTERNAL://0.0.0.0:19092,HOST://0.0.0.0:9092,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: INTERNAL://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INTERNAL:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: "0"
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "kafka:19092"]
      interval: 15s
      timeout: 15s
      start_period: 1m

  redis:
    image: redis:7.4.2-alpine
    restart: unless-stopped
    command: [redis-server, --save, "", --maxmemory, 512mb, --maxmemory-policy, volatile-ttl]
    ports: ["127.0.0.1:6379:6379"]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  agents:
    <<: *role
    command: [serve, agents]

  # WIREDESK_TOKEN=$(openssl rand -hex 24) docker compose --profile console up
  console:
    <<: *role
    profiles: [console]
    command: [serve, console, --host, 0.0.0.0]
    ports: ["127.0.0.1:8320:8320"]
    environment:
      <<: *environment
      WIREDESK_TOKEN: ${WIREDESK_TOKEN:-}

  worker:
    <<: *role
    command: [serve, worker]
    volumes: ["models:/models"]
    environment:
      <<: *environment
      WIREDESK_DEVICE: cpu
      WIREDESK_MODEL: base

  # docker compose --profile gpu up --scale worker=0
  gpu-worker:
    <<: *role
    profiles: [gpu]
    command: [serve, worker]
    volumes: ["models:/models"]
    environment:
      <<: *environment
      WIREDESK_DEVICE: cuda
      WIREDESK_MODEL: pegasus
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

volumes:
  kafka:
  models:
