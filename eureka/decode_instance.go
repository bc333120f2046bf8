package eureka

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

func (d *decoder) instance(in *Instance) error {
	*in = Instance{
		Status:     Up,
		Port:       Port{DefaultPort, true},
		SecurePort: Port{DefaultSecurePort, false},
		CountryID:  DefaultCountryID,
	}
	if err := d.named(func(name []byte) error { return d.instanceField(in, name) }); err != nil {
		return err
	}
	in.App = AppName(in.App)
	in.AppGroupName = strings.ToUpper(in.AppGroupName)
	if in.SID == "na" { // the Java client's word for none
		in.SID = ""
	}
	in.Lease.RenewalInterval = max(in.Lease.RenewalInterval, 0)
	in.Lease.Duration = cmp.Or(max(in.Lease.Duration, 0), DefaultLeaseDuration)
	if in.ID == "" {
		in.ID = d.impliedID(in)
	}
	return nil
}

// impliedID is the id under which a client that sent none will heartbeat.
func (d *decoder) impliedID(in *Instance) string {
	// Early Spring Cloud put its id in the metadata, and stock honours that in JSON only.
	if id := in.Metadata.Get("instanceId"); id != "" && d.format == JSON {
		if strings.HasPrefix(id, in.HostName) {
			return id
		}
		return in.HostName + ":" + id
	}
	return cmp.Or(in.DataCenter.Metadata.Get("instance-id"), in.HostName)
}

func (d *decoder) instanceField(in *Instance, name []byte) error {
	switch string(name) {
	case "instanceid":
		return d.word(&in.ID)
	case "app":
		return d.word(&in.App)
	case "hostname":
		return d.word(&in.HostName)
	case "ipaddr":
		return d.word(&in.IPAddr)
	case "status":
		return d.status(&in.Status)
	case "overriddenstatus":
		return d.status(&in.Override)
	case "actiontype":
		text, _, err := d.text()
		in.Action = Action(max(indexFold(actionNames[:], text), 0))
		return err
	case "port":
		return d.portField(&in.Port)
	case "secureport":
		return d.portField(&in.SecurePort)
	case "countryid":
		return number(d, &in.CountryID)
	case "datacenterinfo":
		return d.dataCenter(&in.DataCenter)
	case "leaseinfo":
		return d.lease(&in.Lease)
	case "metadata":
		return d.metadata(&in.Metadata)
	case "lastupdatedtimestamp":
		return number(d, &in.LastUpdated)
	case "lastdirtytimestamp":
		return number(d, &in.LastDirty)
	case "sid":
		return d.optional(in, &in.SID, sidText)
	case "appgroupname":
		return d.optional(in, &in.AppGroupName, appGroupText)
	case "homepageurl":
		return d.optional(in, &in.HomePageURL, homePageText)
	case "statuspageurl":
		return d.optional(in, &in.StatusPageURL, statusPageText)
	case "healthcheckurl":
		return d.optional(in, &in.HealthCheckURL, healthCheckText)
	case "securehealthcheckurl":
		return d.optional(in, &in.SecureHealthCheckURL, secureHealthCheckText)
	case "vipaddress":
		return d.optional(in, &in.VIPAddress, vipText)
	case "securevipaddress":
		return d.optional(in, &in.SecureVIPAddress, secureVIPText)
	case "asgname":
		return d.optional(in, &in.ASGName, asgText)
	}
	return d.skip()
}

func (d *decoder) optional(in *Instance, into *string, bit TextSet) error {
	text, present, err := d.text()
	*into = strings.TrimSpace(text)
	in.Blank &^= bit
	if present && *into == "" {
		in.Blank |= bit
	}
	return err
}

// status reads a word that is no status as UNKNOWN, as stock does, and leaves into alone if there is none.
func (d *decoder) status(into *Status) error {
	text, _, err := d.text()
	if strings.TrimSpace(text) != "" {
		*into, _ = ParseStatus(text)
	}
	return err
}

func (d *decoder) portField(p *Port) error {
	number, enabled, err := d.port()
	if err != nil {
		return err
	}
	if enabled = strings.TrimSpace(enabled); enabled != "" {
		if p.Enabled, err = strconv.ParseBool(strings.ToLower(enabled)); err != nil {
			return fmt.Errorf("enabled is %.40q, want true or false", enabled)
		}
	}
	return parseNumber(number, &p.Number)
}

var dataCenterNames = []string{MyOwn, Netflix, Amazon}

func (d *decoder) dataCenter(dc *DataCenter) error {
	err := d.named(func(name []byte) error {
		switch string(name) {
		case "name":
			return d.word(&dc.Name)
		case "metadata":
			return d.metadata(&dc.Metadata)
		}
		return d.skip()
	})
	if i := indexFold(dataCenterNames, dc.Name); i >= 0 {
		dc.Name = dataCenterNames[i]
	}
	if dc.Name != Amazon {
		dc.Metadata = Metadata{}
	}
	return err
}

func (d *decoder) lease(l *Lease) error {
	return d.named(func(name []byte) error {
		switch string(name) {
		case "renewalintervalinsecs":
			return number(d, &l.RenewalInterval)
		case "durationinsecs":
			return number(d, &l.Duration)
		case "registrationtimestamp":
			return number(d, &l.Registered)
		case "lastrenewaltimestamp":
			return number(d, &l.Renewed)
		case "evictiontimestamp":
			return number(d, &l.Evicted)
		case "serviceuptimestamp":
			return number(d, &l.ServiceUp)
		}
		return d.skip()
	})
}

func (d *decoder) metadata(m *Metadata) error {
	entries := make([]entry, 0, 4)
	err := d.fields(func(name []byte) error {
		key := d.key(name)
		value, present, err := d.text()
		if err != nil {
			return fmt.Errorf("%.40q: %w", key, err)
		}
		if present && key != classKey {
			entries = append(entries, entry{key, value})
		}
		return nil
	})
	*m = packEntries(entries)
	return err
}
