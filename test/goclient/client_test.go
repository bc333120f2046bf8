package goclient

import (
	"errors"
	"testing"

	"example.com/eurekad/client"
	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

func testCalls(t *testing.T, url string) {
	c, ctx := connect(t, client.Config{}, url), t.Context()
	in := client.NewInstance("calls", "127.0.0.1", 8080)
	in.ID, in.SecureVIPAddress, in.LastDirty = "é one:1+?#", "calls-secure", 1000
	key := in.Key()
	harness.Check(t, c.Register(ctx, &in))
	harness.Check(t, c.Heartbeat(ctx, &in))
	harness.Check(t, c.SetMetadata(ctx, key, map[string]string{"a.b": "c & d=+é"}))
	harness.Check(t, c.SetOverride(ctx, key, eureka.OutOfService))

	one := func(found eureka.Instance, err error) (eureka.Applications, error) {
		return eureka.Applications{Apps: []eureka.Application{{Instances: []eureka.Instance{found}}}}, err
	}
	want := func(metadata string) func(eureka.Applications, error) {
		return func(list eureka.Applications, err error) {
			t.Helper()
			harness.Check(t, err)
			found := harness.ByKey(list)[key]
			expect(t, []any{found.Status, found.Port.Number, found.Metadata.Get("a.b")}, "[OUT_OF_SERVICE 8080 "+metadata+"]")
		}
	}
	whole := want("c & d=+é")
	whole(c.Applications(ctx))
	whole(c.Delta(ctx))
	whole(c.VIP(ctx, "calls"))
	whole(c.SecureVIP(ctx, "calls-secure"))
	whole(one(c.Instance(ctx, eureka.Key{App: "calls", ID: in.ID})))
	whole(one(c.InstanceByID(ctx, in.ID)))
	app, err := c.Application(ctx, "calls")
	whole(eureka.Applications{Apps: []eureka.Application{app}}, err)
	want("")(connect(t, client.Config{Compact: true}, url+"/eureka/").Applications(ctx))

	harness.Check(t, c.DeleteOverride(ctx, key, eureka.Up))
	expect(t, statusOf(url, key)(), "UP")
	harness.Check(t, c.Cancel(ctx, key))
	_, unread := c.Instance(ctx, key)
	for _, err := range []error{unread, c.Heartbeat(ctx, &in), c.Cancel(ctx, key), c.SetOverride(ctx, key, eureka.Down)} {
		expect(t, errors.Is(err, client.ErrNotFound), "true")
	}
}

func testRegistration(t *testing.T, url string) {
	c := connect(t, client.Config{Zone: "north"}, url)
	r := announce(t, c, client.NewInstance("kept", "127.0.0.1", 8080))
	key := new(r.Instance()).Key()
	expect(t, statusOf(url, key)(), "UP")
	var heard record
	d := discover(t, c, client.DiscoveryConfig{})
	d.SubscribeStatus(key, func(_, current eureka.Status) { heard.add(current) })
	harness.Check(t, c.SetOverride(t.Context(), key, eureka.OutOfService))
	await(t, "[UP OUT_OF_SERVICE]", heard.all)
	harness.Check(t, c.DeleteOverride(t.Context(), key, eureka.Unknown))
	await(t, "UP", statusOf(url, key))

	harness.Check(t, c.Cancel(t.Context(), key))
	await(t, "UP", statusOf(url, key))

	harness.Check(t, r.SetMetadata("version", "2"))
	harness.Check(t, r.Update(func(in *eureka.Instance) { in.Port.Number, in.Lease.Duration = 9090, 70 }))
	await(t, "[9090 70 map[version:2 zone:north]]", func() any {
		in, _ := c.Instance(t.Context(), key)
		return []any{in.Port.Number, in.Lease.Duration, in.Metadata.Map()}
	})
	harness.Check(t, r.SetStatus(eureka.Down))
	await(t, "DOWN", statusOf(url, key))
	harness.Check(t, r.Close())
	expect(t, statusOf(url, key)(), "absent")
}

func testDiscovery(t *testing.T, url string, source client.Source) {
	c, ctx := connect(t, client.Config{}, url), t.Context()
	var heard record
	copies := []*client.Discovery{
		discover(t, c, client.DiscoveryConfig{}),
		discover(t, c, client.DiscoveryConfig{Apps: []string{"found"}, OnRefresh: heard.changes}),
		discover(t, c, client.DiscoveryConfig{VIP: "found"}),
		discover(t, c, client.DiscoveryConfig{DisableWatch: true}),
		discover(t, c, client.DiscoveryConfig{DisableWatch: true, DisableDelta: true}),
	}
	after := func(err error, want string) {
		t.Helper()
		harness.Check(t, err)
		for _, d := range copies {
			await(t, want, func() any { return ids(d.View().App("found")) })
		}
	}
	a, b := harness.Instance("found", "f1"), harness.Instance("found", "f2")
	after(c.Register(ctx, &a), "[f1]")
	after(c.Register(ctx, &b), "[f1 f2]")
	after(c.SetOverride(ctx, a.Key(), eureka.OutOfService), "[f2]")
	after(c.Cancel(ctx, b.Key()), "[]")
	await(t, "[registered:f1 registered:f2 changed:f1 cancelled:f2]", heard.all)
	for _, d := range copies[:2] {
		await(t, string(source), func() any { return d.State().Source })
	}
}
