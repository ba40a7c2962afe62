# Two replicas on PostgreSQL, with Ollama. docs/deployment.md has the steps.
x-replica: &replica
  build: .
  image: safety-stack
  restart: unless-stopped
  stop_grace_period: 30s
  cap_drop: [ALL]
  configs:
    - source: settings
      target: /etc/safety-stack.toml
  command: [serve, --config, /etc/safety-stack.toml, --listen, "0.0.0.0:8080"]
  environment:
    SAFETY_STACK_DATABASE_URL: postgres://safety_stack:${POSTGRES_PASSWORD:?put it in .env}@postgres/safety_stack?sslmode=disable
    SAFETY_STACK_SECRET: ${SAFETY_STACK_SECRET:?put it in .env}
  depends_on:
    postgres: { condition: service_healthy }
    models: { condition: service_completed_successfully }

services:
  # Each log is named after its replica's host.
  first:
    <<: *replica
    hostname: first
    ports: ["127.0.0.1:8080:8080"]

  second:
    <<: *replica
    hostname: second
    ports: ["127.0.0.1:8081:8080"]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: safety_stack
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put it in .env}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, safety_stack]
      interval: 2s
      retries: 30
    volumes: ["postgres:/var/lib/postgresql/data"]

  ollama:
    image: ollama/ollama:0.24.0
    restart: unless-stopped
    healthcheck:
      test: [CMD, ollama, list]
      interval: 2s
      retries: 30
    volumes: ["ollama:/root/.ollama"]

  models:
    image: ollama/ollama:0.24.0
    environment: { OLLAMA_HOST: "ollama:11434" }
    entrypoint: [sh, -c, "ollama pull qwen3.5:4b && ollama pull qwen3.5:9b"]
    depends_on:
      ollama: { condition: service_healthy }

configs:
  settings:
    content: |
      [guardian]
      url = "http://ollama:11434"
      trusted_host = "ollama"

volumes:
  ollama:
  postgres:
