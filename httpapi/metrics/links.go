package metrics

import (
	"context"

	"example.com/eurekad/server"
	"example.com/eurekad/server/bridge"
	"example.com/eurekad/server/regions"
)

var (
	bridgeInstances = gauge("bridge_instances", "Instances by where they renew: here, or on eureka. Leader only.", "renews_on")
	bridgeReachable = gauge("bridge_peer_reachable", "1 if the bridge can reach this Eureka server. Leader only.", "peer")
	bridgeQueued    = gauge("bridge_peer_queued", "Calls that wait to be sent to this Eureka server. Leader only.", "peer")
	bridgeSent      = counter("bridge_peer_sent_total", "Calls that this leader has sent to this Eureka server.", "peer")
	bridgeDropped   = counter("bridge_peer_dropped_total", "Calls that this leader gave up sending to this Eureka server.", "peer")
	bridgeReceived  = counter("bridge_received_total", "Writes and heartbeats that this leader has taken from Eureka.")
	bridgeRepaired  = counter("bridge_repaired_total", "Differences between the two registries that this leader has mended.")

	regionReachable = gauge("region_reachable", "1 if this node can reach the remote region.", "region")
	regionInstances = gauge("region_instances", "Instances in this node's copy of the remote region.", "region")
	regionSynced    = gauge("region_synced_timestamp_seconds", "When the remote region last confirmed this node's copy.", "region")
)

func readBridge(set setter, leader *server.Server) {
	status, err := bridge.Ask(context.Background(), leader)
	if err != nil {
		return // There is no bridge, or the term has just ended.
	}
	set(bridgeInstances, float64(status.Direct), "here")
	set(bridgeInstances, float64(status.Bridged), "eureka")
	set(bridgeReceived, float64(status.Received))
	set(bridgeRepaired, float64(status.Repaired))
	for _, peer := range status.Peers {
		set(bridgeReachable, oneIf(peer.Reachable), peer.URL)
		set(bridgeQueued, float64(peer.Queued), peer.URL)
		set(bridgeSent, float64(peer.Sent), peer.URL)
		set(bridgeDropped, float64(peer.Dropped), peer.URL)
	}
}

func readRegions(set setter, status regions.Status) {
	for _, region := range status.Regions {
		set(regionReachable, oneIf(region.Reachable), region.Name)
		set(regionInstances, float64(region.Instances), region.Name)
		if !region.Synced.IsZero() {
			set(regionSynced, float64(region.Synced.Unix()), region.Name)
		}
	}
}
