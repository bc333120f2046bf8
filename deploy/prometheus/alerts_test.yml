# promtool test rules alerts_test.yml
# Each rule is shown a calm time, or a near miss, and then the fault.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: one node is lost, and then all
    interval: 1m
    input_series:
      - {series: 'up{job="eurekad", instance="a"}', values: 1x4 0x10}
      - {series: 'up{job="eurekad", instance="b"}', values: 1x10 0x4}
      - {series: 'up{job="orders", instance="c"}', values: 0x15}
    alert_rule_test:
      - {alertname: EurekadNodeDown, eval_time: 6m}
      - alertname: EurekadNodeDown
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: warning, job: eurekad, instance: a}
            exp_annotations: {summary: a cannot be scraped.}
      - {alertname: EurekadNoLeader, eval_time: 8m}
      - alertname: EurekadNoLeader
        eval_time: 13m
        exp_alerts: &noLeader
          - exp_labels: {severity: critical, job: eurekad}
            exp_annotations: {summary: "eurekad has no leader, and takes no registrations or heartbeats. Bring a majority of its voters back."}

  - name: one node is cut off, and then the quorum goes
    interval: 1m
    input_series:
      - {series: 'eurekad_leader{job="eurekad", instance="a"}', values: 1x9 0x5}
      - {series: 'eurekad_has_leader{job="eurekad", instance="a"}', values: 1x9 0x5}
      - {series: 'eurekad_has_leader{job="eurekad", instance="b"}', values: 1x4 0x10}
    alert_rule_test:
      - {alertname: EurekadNodeCutOff, eval_time: 4m}
      - alertname: EurekadNodeCutOff
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning, job: eurekad, instance: b}
            exp_annotations: {summary: "b cannot reach the leader, and refuses its clients."}
      - {alertname: EurekadNoLeader, eval_time: 7m}
      - {alertname: EurekadNoLeader, eval_time: 12m, exp_alerts: *noLeader}
      - {alertname: EurekadNodeCutOff, eval_time: 12m}

  - name: a voter lags and is then lost, while a replica and a lone node raise nothing
    interval: 1m
    input_series:
      - {series: 'eurekad_leader{job="eurekad", instance="a"}', values: 1x30}
      - {series: 'eurekad_member_voter{job="eurekad", instance="a", member="n1"}', values: 1x30}
      - {series: 'eurekad_member_voter{job="eurekad", instance="a", member="n2"}', values: 1x30}
      - {series: 'eurekad_member_voter{job="eurekad", instance="a", member="n3"}', values: 1x30}
      - {series: 'eurekad_member_voter{job="eurekad", instance="a", member="replica"}', values: 0x30}
      - {series: 'eurekad_member_reachable{job="eurekad", instance="a", member="n1"}', values: 1x30}
      - {series: 'eurekad_member_reachable{job="eurekad", instance="a", member="n2"}', values: 1x30}
      - {series: 'eurekad_member_reachable{job="eurekad", instance="a", member="n3"}', values: 1x15 0x15}
      - {series: 'eurekad_member_reachable{job="eurekad", instance="a", member="replica"}', values: 0x30}
      - {series: 'eurekad_member_lag_entries{job="eurekad", instance="a", member="n3"}', values: 3x6 5000x24}
      - {series: 'eurekad_leader{job="eurekad-lone", instance="z"}', values: 1x30}
      - {series: 'eurekad_member_voter{job="eurekad-lone", instance="z", member="z"}', values: 1x30}
      - {series: 'eurekad_member_reachable{job="eurekad-lone", instance="z", member="z"}', values: 1x30}
    alert_rule_test:
      - {alertname: EurekadMemberLagging, eval_time: 6m}
      - alertname: EurekadMemberLagging
        eval_time: 14m
        exp_alerts:
          - exp_labels: {severity: warning, job: eurekad, instance: a, member: n3}
            exp_annotations: {summary: n3 is 5000 log entries behind.}
      - {alertname: EurekadNoSpareVoter, eval_time: 14m}
      - {alertname: EurekadMemberLagging, eval_time: 25m}
      - alertname: EurekadNoSpareVoter
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: critical, job: eurekad, instance: a}
            exp_annotations: {summary: eurekad would stop if it lost one more voter.}

  - name: a disk slows, elections follow, and requests fail
    interval: 1m
    input_series:
      - {series: 'eurekad_disk_write_duration_seconds_bucket{job="eurekad", instance="a", le="0.25"}', values: 0+100x15 1550+50x15}
      - {series: 'eurekad_disk_write_duration_seconds_bucket{job="eurekad", instance="a", le="1"}', values: 0+100x31}
      - {series: 'eurekad_disk_write_duration_seconds_bucket{job="eurekad", instance="a", le="+Inf"}', values: 0+100x31}
      - {series: 'eurekad_elections_won_total{job="eurekad", instance="a"}', values: 0x5 1x9 1+1x15}
      - {series: 'eurekad_requests_total{job="eurekad", instance="a", operation="heartbeat", code="200"}', values: 0+90x31}
      - {series: 'eurekad_requests_total{job="eurekad", instance="a", operation="heartbeat", code="503"}', values: 0x15 10+10x15}
      - {series: 'eurekad_requests_total{job="eurekad", instance="a", operation="readyz", code="503"}', values: 0+90x31}
    alert_rule_test:
      - {alertname: EurekadSlowDisk, eval_time: 15m}
      - {alertname: EurekadFrequentElections, eval_time: 15m}
      - {alertname: EurekadRequestsFailing, eval_time: 15m}
      - alertname: EurekadSlowDisk
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, job: eurekad, instance: a}
            exp_annotations: {summary: a takes over 250 ms for one write to its log in a hundred.}
      - alertname: EurekadFrequentElections
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, job: eurekad}
            exp_annotations: {summary: "eurekad keeps changing its leader. Look at its disks and network, or raise --election-timeout."}
      - alertname: EurekadRequestsFailing
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, job: eurekad, instance: a}
            exp_annotations: {summary: a fails 10% of its requests.}

  - name: a tenth of the fleet is late, then two fifths fall silent, are held, and expire
    interval: 1m
    input_series:
      - {series: 'eurekad_instances{job="eurekad", instance="a", status="UP"}', values: 100x25 60x5}
      - {series: 'eurekad_instances{job="eurekad", instance="b", status="UP"}', values: 100x25 60x5}
      - {series: 'eurekad_late_leases{job="eurekad", instance="a"}', values: 10x11 40x13 0x5}
      - {series: 'eurekad_held_leases{job="eurekad", instance="a"}', values: 0x12 40x12 0x5}
      - {series: 'eurekad_expiry_hold{job="eurekad", instance="a", reason="paused"}', values: 1x25 0x5}
      - {series: 'eurekad_expiry_hold{job="eurekad", instance="a", reason="grace"}', values: 0x31}
      - {series: 'eurekad_events_total{job="eurekad", instance="a", kind="expired"}', values: 0+2x25 90x5}
      - {series: 'eurekad_events_total{job="eurekad", instance="b", kind="expired"}', values: 0+2x25 90x5}
    alert_rule_test:
      - {alertname: EurekadHeartbeatsMissing, eval_time: 11m}
      - {alertname: EurekadExpiryHeld, eval_time: 11m}
      - {alertname: EurekadMassExpiry, eval_time: 24m}
      - alertname: EurekadHeartbeatsMissing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, job: eurekad}
            exp_annotations: {summary: 40 instances of eurekad are late with their heartbeats.}
      - alertname: EurekadExpiryHeld
        eval_time: 24m
        exp_alerts:
          - exp_labels: {severity: warning, job: eurekad, reason: paused}
            exp_annotations: {summary: "eurekad lists instances whose leases have ended (paused). Run: eurekad expiry"}
      - alertname: EurekadMassExpiry
        eval_time: 27m
        exp_alerts:
          - exp_labels: {severity: critical, job: eurekad}
            exp_annotations: {summary: "Over 15% of the instances of eurekad expired within five minutes. Run: eurekad events --kind expired"}

  - name: the bridge and a region go away
    interval: 1m
    input_series:
      - {series: 'eurekad_bridge_peer_reachable{job="eurekad", instance="a", peer="http://old:8761"}', values: 1x6 0x10}
      - {series: 'eurekad_region_reachable{job="eurekad", instance="a", region="west"}', values: 1x6 0x10}
    alert_rule_test:
      - {alertname: EurekadBridgePeerUnreachable, eval_time: 9m}
      - {alertname: EurekadRegionUnreachable, eval_time: 9m}
      - alertname: EurekadBridgePeerUnreachable
        eval_time: 14m
        exp_alerts:
          - exp_labels: {severity: warning, job: eurekad, peer: "http://old:8761"}
            exp_annotations: {summary: "The bridge cannot reach http://old:8761."}
      - alertname: EurekadRegionUnreachable
        eval_time: 14m
        exp_alerts:
          - exp_labels: {severity: warning, job: eurekad, instance: a, region: west}
            exp_annotations: {summary: "a cannot reach the region west, and serves an old copy of it."}
