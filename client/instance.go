package client

import (
	"net"
	"strconv"
	"strings"

	"example.com/eurekad/eureka"
)

// NewInstance describes an instance that is UP and serves plain HTTP at host:port, as Spring Cloud would: its id is
// host:app:port, and both of its VIPs are the application's name. If host is a name, set IPAddr for the consumers
// that prefer it.
func NewInstance(app, host string, port int) eureka.Instance {
	vip := strings.ToLower(strings.TrimSpace(app))
	number := int32(min(max(port, -2), 1<<16)) // One that is out of range stays so, and is refused.
	return eureka.Instance{
		ID: host + ":" + vip + ":" + strconv.Itoa(port), App: eureka.AppName(app), HostName: host, IPAddr: host,
		Port: eureka.Port{Number: number, Enabled: true}, SecurePort: eureka.Port{Number: 443},
		VIPAddress: vip, SecureVIPAddress: vip, Status: eureka.Up, CountryID: eureka.DefaultCountryID,
		DataCenter: eureka.DataCenter{Name: eureka.MyOwn},
		Lease:      eureka.Lease{RenewalInterval: eureka.DefaultRenewalInterval, Duration: eureka.DefaultLeaseDuration},
	}
}

// Address returns an instance's host:port. That is its plain port, unless only the secure one is enabled.
func Address(in *eureka.Instance) (address string, secure bool) {
	if !in.Port.Enabled && in.SecurePort.Enabled {
		return hostPort(in.HostName, in.SecurePort), true
	}
	return hostPort(in.HostName, in.Port), false
}

func hostPort(host string, port eureka.Port) string {
	return net.JoinHostPort(strings.Trim(host, "[]"), strconv.Itoa(int(port.Number)))
}
