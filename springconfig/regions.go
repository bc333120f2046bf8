package springconfig

func (c *converter) regions() {
	var regions []string
	for _, region := range c.entries("eureka.server.remote-region-urls-with-name") {
		c.leave("", region.key)
		switch urls := c.urls(region.property, "remote-region"); len(urls) {
		case 0:
		case 1:
			regions = append(regions, region.name+"="+urls[0].String())
		default:
			c.fail(region.errorf("want one URL, not %d", len(urls)))
		}
	}
	if len(regions) == 0 {
		return
	}
	c.set("remote-region", regions)
}
