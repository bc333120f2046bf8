// Package eureka is the wire model of Netflix's Eureka: instances and lists of them, in JSON and XML.
//
// It writes exactly what the stock server writes, and reads every form that has one meaning.
// It holds no state and does no I/O.
package eureka

import (
	"iter"
	"strings"
)

// What a registration gets for the fields that it leaves out.
const (
	DefaultPort            = 7001
	DefaultSecurePort      = 7002
	DefaultCountryID       = 1
	DefaultRenewalInterval = 30 // seconds
	DefaultLeaseDuration   = 90 // seconds
)

// Instance is one running copy of an application. It is a plain value: == compares two, and a copy shares
// nothing that can change. Times are milliseconds since the Unix epoch.
type Instance struct {
	ID       string
	App      string // upper case; see AppName
	HostName string
	IPAddr   string

	Port       Port
	SecurePort Port
	CountryID  int32

	Status   Status // what consumers act on, with any override applied
	Override Status // an operator's override, or Unknown for none
	Action   Action // the last change, by which clients apply a delta

	// Blank marks the optional texts that were sent empty, as opposed to not sent. Replies keep the difference.
	Blank TextSet

	DataCenter DataCenter
	Lease      Lease
	Metadata   Metadata

	// Optional texts.
	SID                  string
	AppGroupName         string
	HomePageURL          string
	StatusPageURL        string
	HealthCheckURL       string
	SecureHealthCheckURL string
	VIPAddress           string // a comma-separated list; see VIPs
	SecureVIPAddress     string
	ASGName              string

	LastUpdated int64 // when the server last changed the record
	LastDirty   int64 // when the instance last changed itself; of two registrations the larger one wins
}

// Port is a port number, and whether the instance serves on it.
type Port struct {
	Number  int32
	Enabled bool
}

// Lease is the terms of an instance's lease, and its history as the server tells it.
type Lease struct {
	RenewalInterval int32 // seconds; 0 if the instance did not say, which is written as the default
	Duration        int32 // seconds; 0 is written as the default

	Registered int64
	Renewed    int64
	Evicted    int64
	ServiceUp  int64 // when the instance was first UP
}

// DataCenter says where an instance runs. Only Amazon has metadata.
type DataCenter struct {
	Name     string
	Metadata Metadata
}

// The names of data centres. Java clients know no others.
const (
	MyOwn   = "MyOwn"
	Netflix = "Netflix"
	Amazon  = "Amazon"
)

// Key names an instance: ids are unique only within an application.
type Key struct {
	App, ID string
}

// NewKey makes the key for an application and id as a person or a client wrote them.
func NewKey(app, id string) Key { return Key{AppName(app), strings.TrimSpace(id)} }

// String returns APP/id.
func (k Key) String() string { return k.App + "/" + k.ID }

// AppName returns an application's name in the one form in which it is stored and compared.
func AppName(name string) string { return strings.ToUpper(strings.TrimSpace(name)) }

// Key returns the instance's application and id.
func (in *Instance) Key() Key { return Key{in.App, in.ID} }

// Zone returns the instance's availability zone: Amazon's, or else the "zone" of Spring Cloud's metadata.
func (in *Instance) Zone() string {
	if zone := in.DataCenter.Metadata.Get("availability-zone"); zone != "" {
		return zone
	}
	return in.Metadata.Get("zone")
}

// VIPs yields the items of a VIPAddress or SecureVIPAddress.
func VIPs(list string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for item := range strings.SplitSeq(list, ",") {
			if item = strings.TrimSpace(item); item != "" && !yield(item) {
				return
			}
		}
	}
}

// TextSet is a set of an instance's optional texts, one bit each.
type TextSet uint16

const (
	sidText TextSet = 1 << iota
	appGroupText
	homePageText
	statusPageText
	healthCheckText
	secureHealthCheckText
	vipText
	secureVIPText
	asgText
)

// Application is the instances that share a name.
type Application struct {
	Name      string
	Instances []Instance
}

// Applications is a list reply: the full registry, a delta, or the instances of a VIP.
type Applications struct {
	Version int64  // versions__delta; -1 for a VIP
	Hash    string // apps__hashcode; see Counts.Hash
	Apps    []Application
}
