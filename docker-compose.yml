# Three nodes on 127.0.0.1:8761, 8762 and 8763:
#
#   docker compose up --build --wait
#
# The registry and the cluster key outlast `docker compose down`; add --volumes to delete them.
name: eurekad

x-container: &container
  image: eurekad:local
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-node: &node
  <<: *container
  pull_policy: never # keygen builds it
  restart: unless-stopped
  depends_on:
    keygen: {condition: service_completed_successfully}
  environment:
    EUREKAD_PEERS: n1=n1:8861,n2=n2:8861,n3=n3:8861
    EUREKAD_CLUSTER_ADDR: 0.0.0.0:8861
    EUREKAD_CLUSTER_KEY_FILE: /key/cluster.key
  healthcheck:
    test: [CMD, /eurekad, ready]
    interval: 2s
    timeout: 5s
    retries: 3
    start_period: 30s

services:
  # Writes the cluster key unless there is one, and exits.
  keygen:
    <<: *container
    build: .
    command: [keygen, --out, /key/cluster.key]
    network_mode: none
    volumes: ["key:/key"]

  n1:
    <<: *node
    command: [serve, --node-id, n1]
    ports: ["127.0.0.1:8761:8761"]
    volumes: ["n1:/data", "key:/key:ro"]

  n2:
    <<: *node
    command: [serve, --node-id, n2]
    ports: ["127.0.0.1:8762:8761"]
    volumes: ["n2:/data", "key:/key:ro"]

  n3:
    <<: *node
    command: [serve, --node-id, n3]
    ports: ["127.0.0.1:8763:8761"]
    volumes: ["n3:/data", "key:/key:ro"]

volumes:
  key:
  n1:
  n2:
  n3:
