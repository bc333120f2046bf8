# Each cluster is one job, whose name begins with eurekad.
groups:
  - name: eurekad-cluster
    rules:
      - alert: EurekadNodeDown
        expr: up{job=~"eurekad.*"} == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped."

      - alert: EurekadNoLeader
        expr: max by (job) (eurekad_has_leader) == 0 or max by (job) (up{job=~"eurekad.*"}) == 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job }} has no leader, and takes no registrations or heartbeats. Bring a majority of its voters back."

      - alert: EurekadNodeCutOff
        expr: eurekad_has_leader == 0 and on (job) max by (job) (eurekad_leader) == 1
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot reach the leader, and refuses its clients."

      - alert: EurekadNoSpareVoter
        expr: |
          (
            sum by (job, instance) (eurekad_member_voter * eurekad_member_reachable)
              <= floor(sum by (job, instance) (eurekad_member_voter) / 2) + 1
          )
            < sum by (job, instance) (eurekad_member_voter)
          and on (job, instance) eurekad_leader == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job }} would stop if it lost one more voter."

      - alert: EurekadMemberLagging
        expr: eurekad_member_lag_entries > 1000 and eurekad_member_reachable == 1 and on (job, instance) eurekad_leader == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.member }} is {{ $value }} log entries behind."

      - alert: EurekadFrequentElections
        expr: sum by (job) (increase(eurekad_elections_won_total[15m])) > 4
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} keeps changing its leader. Look at its disks and network, or raise --election-timeout."

      - alert: EurekadSlowDisk
        expr: histogram_quantile(0.99, rate(eurekad_disk_write_duration_seconds_bucket[5m])) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} takes over 250 ms for one write to its log in a hundred."

      - alert: EurekadRequestsFailing
        expr: |
          sum by (job, instance) (rate(eurekad_requests_total{code=~"5..", operation!~"readyz|actuator"}[5m]))
            / sum by (job, instance) (rate(eurekad_requests_total{operation!~"readyz|actuator"}[5m])) > 0.05
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} fails {{ $value | humanizePercentage }} of its requests."

  - name: eurekad-fleet
    rules:
      - alert: EurekadHeartbeatsMissing
        expr: max by (job) (eurekad_late_leases) >= 5 and max by (job) (eurekad_late_leases) > 0.15 * max by (job) (sum by (job, instance) (eurekad_instances))
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} instances of {{ $labels.job }} are late with their heartbeats."

      - alert: EurekadMassExpiry
        expr: |
          max by (job) (increase(eurekad_events_total{kind="expired"}[5m])) >= 5
          and max by (job) (increase(eurekad_events_total{kind="expired"}[5m]))
            > 0.15 * max by (job) (sum by (job, instance) (eurekad_instances offset 5m))
        labels: {severity: critical}
        annotations:
          summary: "Over 15% of the instances of {{ $labels.job }} expired within five minutes. Run: eurekad events --kind expired"

      - alert: EurekadExpiryHeld
        expr: max by (job, reason) (eurekad_expiry_hold == 1 and on (job, instance) eurekad_held_leases > 0)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} lists instances whose leases have ended ({{ $labels.reason }}). Run: eurekad expiry"

  - name: eurekad-links
    rules:
      - alert: EurekadBridgePeerUnreachable
        expr: min by (job, peer) (eurekad_bridge_peer_reachable) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The bridge cannot reach {{ $labels.peer }}."

      - alert: EurekadRegionUnreachable
        expr: eurekad_region_reachable == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot reach the region {{ $labels.region }}, and serves an old copy of it."
