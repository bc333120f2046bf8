package fsm

import (
	"sync/atomic"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/pack"
)

// Record is an instance as the registry holds it. Once in the registry it never changes, so readers need no lock:
// a change makes a new Record.
type Record struct {
	eureka.Instance

	Reported eureka.Status // what the instance last said of itself
	Serial   uint64        // names the registration, and with it the lease: the revision that registered it
	Revision uint64        // the revision that made this record

	changed time.Duration // when it was made, on the lease clock
	renewal *renewal      // shared by the records of one registration; nil once it has ended
}

// renewal is the last renewal that the log tells of.
type renewal struct {
	wall atomic.Int64

	// Guarded by the State's lock.
	clock time.Duration
	via   string
}

// Renewed returns the wall time of the last renewal that has reached the log.
func (r *Record) Renewed() int64 {
	if r.renewal == nil {
		return r.Lease.Renewed
	}
	return r.renewal.wall.Load()
}

// Current returns the instance as a reply shows it.
func (r *Record) Current() eureka.Instance {
	in := r.Instance
	in.Lease.Renewed = r.Renewed()
	return in
}

// Accepts reports whether a heartbeat describes this record. If not, its sender must register again.
func (r *Record) Accepts(status eureka.Status, hasStatus bool, lastDirty int64) bool {
	differs := hasStatus && status != r.Reported && r.Override == eureka.Unknown
	return r.Status != eureka.Unknown && lastDirty <= r.LastDirty && !differs
}

func (r *Record) layout(c *pack.Codec) {
	instanceLayout(c, &r.Instance)
	statusLayout(c, &r.Reported)
	pack.Int(c, &r.Serial)
	pack.Int(c, &r.Revision)
	pack.Int(c, &r.changed)
}

func instanceLayout(c *pack.Codec, in *eureka.Instance) {
	c.Strings(&in.App, &in.ID, &in.HostName, &in.IPAddr, &in.DataCenter.Name, &in.SID, &in.AppGroupName,
		&in.HomePageURL, &in.StatusPageURL, &in.HealthCheckURL, &in.SecureHealthCheckURL,
		&in.VIPAddress, &in.SecureVIPAddress, &in.ASGName)
	pack.Int(c, &in.Blank)
	metadataLayout(c, &in.DataCenter.Metadata)
	metadataLayout(c, &in.Metadata)
	statusLayout(c, &in.Status)
	statusLayout(c, &in.Override)
	pack.Int(c, &in.Action)
	c.Bool(&in.Port.Enabled)
	c.Bool(&in.SecurePort.Enabled)
	lease := &in.Lease
	for _, n := range [...]*int32{&in.Port.Number, &in.SecurePort.Number, &in.CountryID, &lease.RenewalInterval, &lease.Duration} {
		pack.Int(c, n)
	}
	for _, n := range [...]*int64{&lease.Registered, &lease.Renewed, &lease.Evicted, &lease.ServiceUp, &in.LastUpdated, &in.LastDirty} {
		pack.Int(c, n)
	}
}

func metadataLayout(c *pack.Codec, m *eureka.Metadata) {
	packed := m.Packed()
	if c.Strings(&packed); c.Reading() {
		*m = eureka.UnpackMetadata(packed)
	}
}

func statusLayout(c *pack.Codec, status *eureka.Status) {
	pack.Int(c, status)
	c.Require(status.Valid())
}

func keyLayout(c *pack.Codec, key *eureka.Key) { c.Strings(&key.App, &key.ID) }
