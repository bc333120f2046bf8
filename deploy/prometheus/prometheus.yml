# Scrapes the three nodes of docker-compose.yml from the host. The rules want one job for each cluster.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: eurekad
    static_configs:
      - targets: ["127.0.0.1:8761", "127.0.0.1:8762", "127.0.0.1:8763"]
