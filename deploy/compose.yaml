# The whole service on one machine. Run deploy/make-secrets first: see docs/deployment.md.
name: cogfront

x-confined: &confined
  user: "10001:10001"
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  logging: {driver: json-file, options: {max-size: 10m, max-file: "3"}}

x-environment: &environment
  COGFRONT_NATS: tls://nats:4222
  COGFRONT_CREDENTIALS: /run/secrets/credentials.toml
  COGFRONT_TLS_CA: /run/secrets/ca.crt
  COGFRONT_MONITOR: 0.0.0.0:9100

x-service: &service
  <<: *confined
  image: ${COGFRONT_IMAGE:-cogfront:0.1.0}
  pull_policy: never # the name is ours only on this machine
  init: true # reaps what a killed model leaves behind
  environment: *environment
  tmpfs: [/tmp]
  networks: [inside]
  stop_grace_period: 40s
  healthcheck:
    test: [CMD, python3, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9100/readyz')"]
    interval: 15s
    timeout: 10s
    start_period: 2m

x-model: &model
  <<: *service
  secrets: [ca.crt, {source: lab-local, target: credentials.toml}]
  cpus: 1
  mem_limit: 1g

services:
  nats:
    <<: *confined
    image: ${COGFRONT_NATS_IMAGE:-nats:2.9.25}
    command: [--config, /etc/nats/nats.conf]
    ports: ["${COGFRONT_PUBLISH:-127.0.0.1:4222}:4222"]
    networks: [inside, outside]
    secrets:
      - {source: nats.conf, target: /etc/nats/nats.conf}
      - {source: accounts.conf, target: /etc/nats/accounts.conf}
      - {source: tls.crt, target: /etc/nats/tls.crt}
      - {source: tls.key, target: /etc/nats/tls.key}
    # A new volume would belong to root, and the aggregator restores all that the broker holds.
    tmpfs: ["/data:uid=10001,gid=10001"]
    cpus: 1
    mem_limit: 1g

  aggregator:
    <<: *service
    command: [aggregator, --store, /store]
    secrets: [ca.crt, {source: aggregator, target: credentials.toml}]
    volumes: ["store:/store"]
    cpus: 2
    mem_limit: 4g

  optimizer:
    <<: *service
    command: [optimizer, --slots, "2"]
    secrets: [ca.crt, {source: optimizer, target: credentials.toml}]
    cpus: 2
    mem_limit: 2g

  context: {<<: *model, command: [worker, context]}
  prototype: {<<: *model, command: [worker, prototype]}
  perceptron: {<<: *model, command: [worker, perceptron]}
  chrest: {<<: *model, command: [worker, chrest]}
  gcm: {<<: *model, command: [worker, gcm]}
  additive-prototype: {<<: *model, command: [worker, additive-prototype]}
  alcove: {<<: *model, command: [worker, alcove]}
  q-learning: {<<: *model, command: [worker, q-learning]}
  tower: {<<: *model, command: [worker, tower], image: "${COGFRONT_TOWER_IMAGE:-cogfront-tower:0.1.0}"}

networks:
  inside: {internal: true}
  outside: {}

volumes:
  store: {}

secrets:
  nats.conf: {file: secrets/nats.conf}
  accounts.conf: {file: secrets/accounts.conf}
  tls.crt: {file: secrets/tls.crt}
  tls.key: {file: secrets/tls.key}
  ca.crt: {file: secrets/ca.crt}
  aggregator: {file: secrets/aggregator.toml}
  optimizer: {file: secrets/optimizer.toml}
  lab-local: {file: secrets/lab-local.toml}
