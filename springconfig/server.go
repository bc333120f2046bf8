package springconfig

import (
	"cmp"
	"net"
	"strconv"
	"strings"
	"time"
)

// listener carries over where the server listens, and returns its port.
func (c *converter) listener() string {
	number := c.integer("server.port", 8080)
	if number < 1 || number > 65535 {
		c.invalid("server.port", "a fixed port from 1 to 65535")
	}
	port := strconv.FormatInt(number, 10)
	c.set("http", net.JoinHostPort(cmp.Or(strings.Trim(c.text("server.address"), "[]"), "0.0.0.0"), port))
	if path := strings.Trim(c.text("server.servlet.context-path", "server.context-path"), "/"); path != "" {
		c.set("base-path", "/"+path)
	}
	return port
}

func (c *converter) leases() {
	c.set("self-preservation", c.boolean("eureka.server.enable-self-preservation", true))

	const retention = "eureka.server.retention-time-in-m-s-in-delta-queue"
	if c.text(retention) == "" {
		return
	}
	if ms := c.integer(retention, 0); ms >= 1000 {
		c.set("delta-retention", (time.Duration(ms) * time.Millisecond).String())
	} else {
		c.leave("eurekad keeps changes in the delta for a second at least", retention)
	}
}

func (c *converter) rateLimits() {
	const prefix = "eureka.server.rate-limiter-"
	const (
		rate       = prefix + "registry-fetch-average-rate"
		fullRate   = prefix + "full-fetch-average-rate"
		burst      = prefix + "burst-size"
		privileged = prefix + "privileged-clients"
		standard   = prefix + "throttle-standard-clients"
	)
	// Eureka's limiter admits everything if the burst, or the rate, is not positive.
	if !c.boolean(prefix+"enabled", false) || c.integer(burst, 10) <= 0 {
		c.leave("Eureka's rate limiter is off, so eurekad's is too", rate, fullRate, burst, privileged, standard)
		return
	}
	c.set("fetch-rate", max(0, c.integer(rate, 500)))
	c.set("full-fetch-rate", max(0, c.integer(fullRate, 100)))
	c.set("fetch-burst", c.integer(burst, 10))
	if c.boolean(standard, false) {
		c.set("throttle-standard-clients", true)
		c.leave("Eureka exempts no client while it throttles the standard ones", privileged)
	} else if clients := splitList(c.text(privileged)); len(clients) > 0 {
		c.set("privileged-client", clients)
	}
}

func (c *converter) logLevel() {
	levels := map[string]string{
		"trace": "debug", "debug": "debug", "info": "info", "warn": "warn", "error": "error", "fatal": "error",
	}
	p := c.find("logging.level.root")
	if level, ok := levels[strings.ToLower(strings.TrimSpace(c.peek(p).text))]; ok {
		c.take(p)
		c.set("log-level", level)
	}
}
