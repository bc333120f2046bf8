package eureka

import "cmp"

// Java class names that clients expect to see.
const (
	defaultDataCenterClass = "com.netflix.appinfo.InstanceInfo$DefaultDataCenterInfo"
	amazonDataCenterClass  = "com.netflix.appinfo.AmazonInfo"
	emptyMapClass          = "java.util.Collections$EmptyMap"
)

// AppendInstance appends the document of one instance, as it is registered or read alone.
func (f Format) AppendInstance(b []byte, in *Instance) []byte {
	b = append(b, f.pick(`{"instance":`, "")...)
	b = f.AppendItem(b, in, false)
	return append(b, f.pick("}", "")...)
}

// AppendItem appends an instance as it stands in a list. Compact is the trimmed form of X-Eureka-Accept.
func (f Format) AppendItem(b []byte, in *Instance, compact bool) []byte {
	w := writer{b: append(b, f.pick("{", "<instance>")...), json: f == JSON}
	if compact {
		w.compactInstance(in)
	} else {
		w.fullInstance(in)
	}
	w.endObject("instance")
	return w.b
}

// fullInstance writes stock's fields in stock's order, and no others: Spring fails a fetch on an unknown one.
func (w *writer) fullInstance(in *Instance) {
	w.text("instanceId", in.ID)
	w.text("hostName", in.HostName)
	w.text("app", in.App)
	w.text("ipAddr", in.IPAddr)
	w.optional("sid", in.SID, in.Blank&sidText)
	w.text("status", in.Status.String())
	if w.json {
		w.text("overriddenStatus", in.Override.String())
	} else {
		w.text("overriddenstatus", in.Override.String())
	}
	w.port("port", in.Port)
	w.port("securePort", in.SecurePort)
	w.number("countryId", int64(in.CountryID))
	w.dataCenter(in.DataCenter)
	w.lease(&in.Lease)
	w.metadata(in.Metadata)
	w.optional("appGroupName", in.AppGroupName, in.Blank&appGroupText)
	w.optional("homePageUrl", in.HomePageURL, in.Blank&homePageText)
	w.optional("statusPageUrl", in.StatusPageURL, in.Blank&statusPageText)
	w.optional("healthCheckUrl", in.HealthCheckURL, in.Blank&healthCheckText)
	w.optional("secureHealthCheckUrl", in.SecureHealthCheckURL, in.Blank&secureHealthCheckText)
	w.optional("vipAddress", in.VIPAddress, in.Blank&vipText)
	w.optional("secureVipAddress", in.SecureVIPAddress, in.Blank&secureVIPText)
	w.text("isCoordinatingDiscoveryServer", "false")
	w.quotedNumber("lastUpdatedTimestamp", in.LastUpdated)
	w.quotedNumber("lastDirtyTimestamp", in.LastDirty)
	w.text("actionType", in.Action.String())
	w.optional("asgName", in.ASGName, in.Blank&asgText)
}

func (w *writer) compactInstance(in *Instance) {
	w.text("instanceId", in.ID)
	w.text("app", in.App)
	w.text("ipAddr", in.IPAddr)
	w.optional("vipAddress", in.VIPAddress, in.Blank&vipText)
	w.optional("secureVipAddress", in.SecureVIPAddress, in.Blank&secureVIPText)
	w.dataCenter(in.DataCenter)
	w.text("hostName", in.HostName)
	w.text("status", in.Status.String())
	w.number("lastUpdatedTimestamp", in.LastUpdated)
	w.text("actionType", in.Action.String())
	w.optional("asgName", in.ASGName, in.Blank&asgText)
	w.port("port", in.Port)
	w.port("securePort", in.SecurePort)
}

func (w *writer) optional(name, value string, blank TextSet) {
	if value != "" || blank != 0 {
		w.text(name, value)
	}
}

func (w *writer) dataCenter(dc DataCenter) {
	if dc.Name == Amazon {
		w.object("dataCenterInfo", amazonDataCenterClass)
		w.text("name", Amazon)
		w.entries(dc.Metadata, "")
	} else {
		w.object("dataCenterInfo", defaultDataCenterClass)
		w.text("name", cmp.Or(dc.Name, MyOwn))
	}
	w.end("dataCenterInfo")
}

func (w *writer) lease(l *Lease) {
	w.object("leaseInfo", "")
	w.number("renewalIntervalInSecs", int64(cmp.Or(l.RenewalInterval, DefaultRenewalInterval)))
	w.number("durationInSecs", int64(cmp.Or(l.Duration, DefaultLeaseDuration)))
	w.number("registrationTimestamp", l.Registered)
	w.number("lastRenewalTimestamp", l.Renewed)
	w.number("evictionTimestamp", l.Evicted)
	w.number("serviceUpTimestamp", l.ServiceUp)
	w.end("leaseInfo")
}

func (w *writer) metadata(m Metadata) {
	if m == (Metadata{}) {
		w.entries(m, emptyMapClass)
	} else {
		w.entries(m, "")
	}
}

func (w *writer) entries(m Metadata, class string) {
	w.object("metadata", class)
	for key, value := range m.All() {
		w.entry(key, value)
	}
	w.end("metadata")
}
