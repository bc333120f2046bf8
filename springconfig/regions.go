package springconfig

import (
	"fmt"
	"strings"
)

const regionApps = "eureka.server.remote-region-app-whitelist"

func (c *converter) regions() {
	var regions, apps []string
	for _, region := range c.entries("eureka.server.remote-region-urls-with-name") {
		c.leave("", region.key)
		switch urls := c.urls(region.property, "remote-region"); len(urls) {
		case 0:
		case 1:
			regions = append(regions, region.name+"="+urls[0].String())
			if names := splitList(c.text(regionApps+"."+region.name, regionApps+".global")); len(names) > 0 {
				apps = append(apps, region.name+"="+strings.Join(names, ","))
			}
		default:
			c.fail(region.errorf("want one URL, not %d", len(urls)))
		}
	}
	if len(regions) == 0 {
		return
	}
	c.set("remote-region", regions)
	if len(apps) > 0 {
		c.set("remote-region-apps", apps)
	}
	c.set("remote-region-fallback", !c.boolean("eureka.server.disable-transparent-fallback-to-other-region", false))
	if seconds := c.integer("eureka.server.remote-region-registry-fetch-interval", 0); seconds > 0 {
		c.set("remote-region-interval", fmt.Sprint(seconds, "s"))
	}
}
