package client

import (
	"context"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/miekg/dns"

	"example.com/eurekad/test/harness"
)

func TestServersFromDNS(t *testing.T) {
	var records sync.Map
	records.Store("txt.north.example.test.", "north-a.example.test north-b.example.test")
	records.Store("txt.north-a.example.test.", "127.0.0.1 127.0.0.2")
	records.Store("txt.north-b.example.test.", `"127.0.0.3"`)
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	harness.Check(t, err)
	defer socket.Close()
	go dns.ActivateAndServe(nil, socket, dns.HandlerFunc(func(w dns.ResponseWriter, query *dns.Msg) { //nolint:errcheck // It ends with the socket.
		name, reply := query.Question[0].Name, new(dns.Msg).SetRcode(query, dns.RcodeNameError)
		if text, found := records.Load(name); found {
			reply.Rcode = dns.RcodeSuccess
			reply.Answer = []dns.RR{&dns.TXT{Hdr: dns.RR_Header{Name: name, Rrtype: dns.TypeTXT, Class: dns.ClassINET}, Txt: []string{text.(string)}}}
		}
		_ = w.WriteMsg(reply)
	}))
	resolver := &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("udp", socket.LocalAddr().String())
	}}
	c := newClient(t, Config{Zone: "north-b", DNS: &DNS{Domain: "example.test", Region: "north", Port: 1, Interval: time.Nanosecond, Resolver: resolver}})
	want := func(roots string) {
		t.Helper()
		got, err := c.Servers(t.Context())
		harness.Check(t, err)
		expect(t, got, roots)
	}
	want("[http://127.0.0.3:1 http://127.0.0.1:1 http://127.0.0.2:1]")
	records.Store("txt.north-a.example.test.", "127.0.0.4")
	want("[http://127.0.0.3:1 http://127.0.0.4:1]")
	records.Clear()
	want("[http://127.0.0.3:1 http://127.0.0.4:1]")
}
