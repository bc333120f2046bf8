//go:build browser

package observe

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

var (
	screenshots = flag.String("screenshots", "", "`folder` in which to save a picture of each page")
	fleetAge    = flag.Duration("fleet-age", 4*time.Second, "how long the fleet lives before the pictures, which fills the charts")
	largeFleet  = flag.Int("large-fleet", 10_000, "how many instances a large registry has")
)

// shopFleet is a made-up shop of some 250 instances in three zones.
func shopFleet() (fleet []eureka.Instance) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, app := range []struct {
		name string
		size int
	}{
		{"api-gateway", 18}, {"auth-service", 9}, {"billing", 6}, {"cart-service", 12}, {"catalog", 24}, {"checkout", 15}, {"config-server", 3},
		{"email-sender", 2}, {"fraud-scoring", 6}, {"image-resizer", 9}, {"inventory", 12}, {"notifications", 6}, {"order-service", 30},
		{"payments", 12}, {"pricing", 9}, {"recommendations", 21}, {"reviews", 6}, {"search", 27}, {"shipping", 9}, {"user-profiles", 12},
	} {
		for i := range app.size {
			in := harness.Instance(app.name, fmt.Sprintf("%s-%05x:8080", app.name, random.IntN(1<<20)))
			in.IPAddr = fmt.Sprintf("127.%d.%d.%d", 10+i%3, random.IntN(32), 2+random.IntN(250))
			in.HostName, in.Lease = in.IPAddr, eureka.Lease{RenewalInterval: 5, Duration: 15}
			in.HomePageURL = "http://" + in.IPAddr + ":8080/"
			in.StatusPageURL, in.HealthCheckURL = in.HomePageURL+"actuator/info", in.HomePageURL+"actuator/health"
			in.Metadata = eureka.NewMetadata(map[string]string{
				"zone": "eu-west-1" + string(rune('a'+i%3)), "version": "2.14.1", "management.port": "8081", "git.commit": "9f3c2ab", "profile": "production",
			})
			switch {
			case app.name == "email-sender", app.name == "search" && i == 4:
				in.Status = eureka.Down
			case app.name == "order-service" && i >= 27:
				in.Status = eureka.Starting
			}
			fleet = append(fleet, in)
		}
	}
	return fleet
}

// live registers the fleet and renews it until the test ends. Meanwhile it grows, some of it dies and some is drained.
func live(t *testing.T, c *harness.Cluster, fleet []eureka.Instance) {
	var all sync.WaitGroup
	t.Cleanup(all.Wait)
	for i, in := range fleet {
		api, born, dies := c.Nodes[i%len(c.Nodes)].API(), time.Duration(0), time.Now().Add(time.Hour)
		switch {
		case in.App == "RECOMMENDATIONS" || in.App == "CATALOG" && i%2 == 0:
			born = *fleetAge * time.Duration(20+i%15) / 100
		case i%41 == 7:
			dies = time.Now().Add(*fleetAge * time.Duration(45+i%4*10) / 100)
		}
		all.Go(func() {
			time.Sleep(born)
			harness.Do(http.MethodPost, string(api)+"apps/"+in.App, eureka.JSON.AppendInstance(nil, &in), "DiscoveryIdentity-Name: DefaultClient")
			for wait := rand.N(5 * time.Second); time.Now().Before(dies); wait = 5 * time.Second {
				select {
				case <-time.After(wait):
					api.Renew(in.Key())
				case <-t.Context().Done():
					return
				}
			}
		})
	}
	time.Sleep(*fleetAge)
	api := c.Nodes[0].API()
	harness.Eventually(t, func() error { return api.Override(fleet[drained].Key(), eureka.OutOfService).Want(http.StatusOK) })
	harness.Eventually(t, func() error { return api.Cancel(fleet[gone].Key()).Want(http.StatusOK) })
}

// Places in shopFleet.
const drained, gone = 155, 20

func pageOf(in eureka.Instance) string {
	return "#/instance?" + url.Values{"app": {in.App}, "id": {in.ID}}.Encode()
}

func (page *tab) picture(name string) {
	if *screenshots != "" {
		harness.Check(page.t, os.WriteFile(filepath.Join(*screenshots, name+".png"), run(page, chromedp.CaptureScreenshot()), 0o644))
	}
}

func TestBrowserEveryPageFitsEveryScreen(t *testing.T) {
	c, fleet := harness.Start(t, 3), shopFleet()
	live(t, c, fleet)
	page := openTab(t, c.Nodes[0].URL)
	backgrounds := map[string]bool{}
	for _, screen := range []struct {
		name, scheme  string
		width, height int64
	}{{"light", "light", 1440, 960}, {"dark", "dark", 1440, 960}, {"tablet", "dark", 920, 1000}, {"phone", "light", 375, 1400}} {
		page.do(chromedp.EmulateViewport(screen.width, screen.height))
		_, err := chromedp.Call(page.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: screen.scheme}},
		})
		harness.Check(t, err)
		backgrounds[page.value("getComputedStyle(document.body).backgroundColor")] = true
		for _, view := range [][3]string{
			{"overview", "#/", "It can lose one"}, {"apps", "#/apps", "USER-PROFILES"}, {"app", "#/instances?app=" + fleet[drained].App, "Undrain"},
			{"search", "#/instances?q=search", "match “search”"}, {"instance", pageOf(fleet[drained]), "git.commit"},
			{"gone", pageOf(fleet[gone]), "It was deregistered"}, {"history", "#/history", "Override removed"},
		} {
			page.visit(view[1])
			page.see("main", view[2])
			expect(t, "what overflows in "+view[0]+" on "+screen.name,
				page.value("[document.documentElement, ...document.querySelectorAll('.card')].filter(e => e.scrollWidth > e.clientWidth).map(e => e.innerText.slice(0, 30))"), "")
			page.picture(view[0] + "-" + screen.name)
		}
	}
	expect(t, "colour schemes", len(backgrounds), 2)
}
