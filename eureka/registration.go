package eureka

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Limits on a registration. Each is far above what fleets bring, and keeps one instance from swelling every list.
const (
	MaxNameBytes       = 1024               // an id, application, host name or address
	MaxTextBytes       = 8192               // any optional text, such as a URL
	MaxVIPs            = 64                 // items in a VIP list; each is indexed
	MaxMetadataEntries = 2048               // keys
	MaxMetadataBytes   = 256 << 10          // keys and values together, with one byte more for each
	MaxLeaseSeconds    = 365 * 24 * 60 * 60 // the duration and the renewal interval
)

// classKey is Java's type marker, which is not metadata.
const classKey = "@class"

// DecodeRegistration reads the body of a registration, and returns it as AsRegistration does.
func (f Format) DecodeRegistration(data []byte) (Instance, error) {
	in, err := f.DecodeInstance(data)
	if err != nil {
		return Instance{}, err
	}
	return in.AsRegistration()
}

// AsRegistration returns the instance without the fields that a server owns, or the reason why it cannot be
// registered. What it accepts can be written in both formats, and read back by every client.
func (in *Instance) AsRegistration() (Instance, error) {
	out := *in
	out.Action, out.LastUpdated, out.LastDirty = Added, 0, max(in.LastDirty, 0)
	out.Lease = Lease{RenewalInterval: in.Lease.RenewalInterval, Duration: cmp.Or(in.Lease.Duration, DefaultLeaseDuration)}
	if dc := &out.DataCenter; dc.Name == Amazon && dc.Metadata.Get("instance-id") == "" {
		dc.Metadata = dc.Metadata.With("instance-id", in.ID) // Java clients take an Amazon instance's id from there.
	}
	return out, cmp.Or(out.checkTexts(), out.checkNumbers(), out.DataCenter.check(), out.Metadata.Check())
}

func (in *Instance) checkTexts() error {
	for _, e := range [...]entry{{"hostName", in.HostName}, {"ipAddr", in.IPAddr}, {"app", in.App}, {"instanceId", in.ID}} {
		if e.value == "" {
			return fmt.Errorf("%s is missing", e.key)
		}
		if err := e.check(MaxNameBytes); err != nil {
			return err
		}
	}
	for _, e := range [...]entry{
		{"sid", in.SID}, {"appGroupName", in.AppGroupName}, {"homePageUrl", in.HomePageURL},
		{"statusPageUrl", in.StatusPageURL}, {"healthCheckUrl", in.HealthCheckURL},
		{"secureHealthCheckUrl", in.SecureHealthCheckURL}, {"vipAddress", in.VIPAddress},
		{"secureVipAddress", in.SecureVIPAddress}, {"asgName", in.ASGName},
	} {
		if err := e.check(MaxTextBytes); err != nil {
			return err
		}
	}
	if max(strings.Count(in.VIPAddress, ","), strings.Count(in.SecureVIPAddress, ",")) >= MaxVIPs {
		return fmt.Errorf("vipAddress or secureVipAddress lists more than %d names", MaxVIPs)
	}
	return nil
}

func (e entry) check(limit int) error {
	if len(e.value) > limit {
		return fmt.Errorf("%s is %d bytes long, and the limit is %d", e.key, len(e.value), limit)
	}
	if err := CheckText(e.value); err != nil {
		return fmt.Errorf("%s %w", e.key, err)
	}
	return nil
}

func (in *Instance) checkNumbers() error {
	for _, port := range [...]int32{in.Port.Number, in.SecurePort.Number} {
		if port < -1 || port > 65535 { // Spring registers -1 for a service that does not listen.
			return fmt.Errorf("%d is not a port number", port)
		}
	}
	for _, seconds := range [...]int32{in.Lease.Duration, in.Lease.RenewalInterval} {
		if seconds < 0 || seconds > MaxLeaseSeconds {
			return fmt.Errorf("leaseInfo names %d seconds, and the limit is %d", seconds, MaxLeaseSeconds)
		}
	}
	if !in.Status.Valid() || !in.Override.Valid() {
		return errors.New("the status is none of Eureka's")
	}
	return nil
}

func (dc DataCenter) check() error {
	if !slices.Contains(dataCenterNames, dc.Name) {
		return fmt.Errorf("dataCenterInfo's name is %.40q, want MyOwn, Netflix or Amazon", dc.Name)
	}
	return dc.Metadata.Check()
}

// Check returns the reason why the metadata cannot be stored, if there is one.
func (m Metadata) Check() error {
	if len(m.packed) > MaxMetadataBytes {
		return fmt.Errorf("metadata is %d bytes long, and the limit is %d", len(m.packed), MaxMetadataBytes)
	}
	if n := m.Len(); n > MaxMetadataEntries {
		return fmt.Errorf("metadata has %d keys, and the limit is %d", n, MaxMetadataEntries)
	}
	for key, value := range m.All() {
		switch {
		case key == "", key == classKey:
			return fmt.Errorf("%q cannot be a metadata key", key)
		case len(escapeXMLName(key)) > maxXMLNameBytes:
			return fmt.Errorf("metadata key %.40q is longer than %d bytes as an XML name", key, maxXMLNameBytes)
		}
		if err := cmp.Or(CheckText(key), CheckText(value)); err != nil {
			return fmt.Errorf("metadata %.40q %w", key, err)
		}
	}
	return nil
}

// maxXMLNameBytes is the longest name that the JDK's XML parser reads.
const maxXMLNameBytes = 1000

// CheckText returns an error, worded to follow the text's name, if XML cannot carry the text.
func CheckText(text string) error {
	if !utf8.ValidString(text) {
		return errors.New("is not UTF-8")
	}
	for _, r := range text {
		if r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xFFFE || r == 0xFFFF {
			return fmt.Errorf("holds the character %U, which XML cannot carry", r)
		}
	}
	return nil
}
