// Package springconfig turns the configuration of a Spring Cloud Eureka server into eurekad's.
//
// It reads the files as Spring Boot would, and accounts for every key that is in force: the key is either carried over
// or listed with a reason. No password that came from the environment is in its result or its errors.
package springconfig

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Options says what to convert.
type Options struct {
	Files     []string // application.yml or .properties; each overrides those before it
	Profiles  []string // if any, they replace spring.profiles.active
	Environ   []string // the Eureka server's variables, as NAME=value
	UsersFile string   // where the caller will put Result.Users
}

// Convert reads a Eureka server's configuration, and returns eurekad's.
func Convert(options Options) (*Result, error) {
	l, err := load(options)
	if err != nil {
		return nil, err
	}
	if len(l.keys) == 0 {
		return nil, fmt.Errorf("%s: no key is set, or only for profiles that are not active", strings.Join(l.files, ", "))
	}
	c := &converter{environment: l.environment, fates: map[string]string{}}
	c.Files, c.Profiles = l.files, l.profiles
	c.unread(l, options.Files)
	port := c.listener()
	c.tls()
	c.user(options.UsersFile)
	c.leases()
	c.rateLimits()
	c.logLevel()
	c.peers(port)
	c.regions()
	if c.err != nil {
		return nil, c.err
	}
	c.listLeftKeys()
	return &c.Result, nil
}

// converter builds a Result. Reading a key counts as carrying it over, unless leave is then called.
type converter struct {
	*environment
	Result
	fates map[string]string // by relaxed key: why it is not carried over, or "" if it is
	err   error             // the first
}

func (c *converter) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

// leave records why keys are not carried over.
func (c *converter) leave(reason string, keys ...string) {
	for _, key := range keys {
		c.fates[relax(key)] = reason
	}
}

// leaveAll is leave for every key below a prefix.
func (c *converter) leaveAll(reason, prefix string) {
	for _, e := range c.entries(prefix) {
		c.leave(reason, e.key)
	}
}

func (c *converter) set(flag string, value any) {
	c.Settings = append(c.Settings, Setting{flag, value})
}

func (c *converter) todo(format string, args ...any) {
	c.Todo = append(c.Todo, fmt.Sprintf(format, args...))
}

// peek resolves a property, which may be nil, and does not carry it over.
func (c *converter) peek(p *property) value {
	if p == nil {
		return value{}
	}
	v, err := c.resolve(p)
	c.fail(err)
	return v
}

// take resolves a property, which may be nil, and notes what its value rests on.
func (c *converter) take(p *property) value {
	v := c.peek(p)
	if p != nil {
		c.fates[relax(p.key)] = ""
	}
	for _, variable := range v.variables {
		c.Variables = append(c.Variables, variable.key)
	}
	c.Defaulted = append(c.Defaulted, v.defaulted...)
	return v
}

// first returns the property of the first of these keys that is set, or nil.
func (c *converter) first(keys ...string) *property {
	for i, key := range keys {
		if p := c.find(key); p != nil {
			c.leave(key+" is set too, and wins", keys[i+1:]...)
			return p
		}
	}
	return nil
}

// text returns the value of the first of these keys that is set, or "".
func (c *converter) text(keys ...string) string {
	p := c.first(keys...)
	v := c.take(p)
	if len(v.missing) > 0 {
		c.fail(p.errorf("${%s} has no value; set that variable as it is set for Eureka", v.missing[0]))
	}
	return strings.TrimSpace(v.text)
}

// invalid fails because of a key's value. It quotes the file, and never a variable.
func (c *converter) invalid(key, want string) {
	if p := c.find(key); p.file == "" {
		c.fail(p.errorf("want %s", want))
	} else {
		c.fail(p.errorf("want %s, not %q", want, p.text))
	}
}

func (c *converter) boolean(key string, otherwise bool) bool {
	switch text := strings.ToLower(c.text(key)); text {
	case "true", "on", "yes", "1":
		return true
	case "false", "off", "no", "0":
		return false
	case "":
	default:
		c.invalid(key, "true or false")
	}
	return otherwise
}

func (c *converter) integer(key string, otherwise int64) int64 {
	text := c.text(key)
	if text == "" {
		return otherwise
	}
	n, err := strconv.ParseInt(strings.ReplaceAll(text, "_", ""), 10, 32)
	if err != nil {
		c.invalid(key, "a whole number below 2147483648")
	}
	return n
}

// unread reports configuration that Spring may read and this conversion has not.
func (c *converter) unread(l *loader, files []string) {
	for _, path := range siblings(files, "") {
		if !slices.Contains(files, path) {
			c.todo("Spring also reads %s. To include it, name it too; the last file wins.", path)
		}
	}
	for _, key := range []string{"spring.config.import", "spring.cloud.config.uri", "spring.application.json"} {
		if c.find(key) != nil {
			c.todo("What %s brings in was not read. Save it as a file, and name that too; the last file wins.", key)
		}
	}
	c.Inactive = l.inactive
	c.leave("", "spring.profiles.active", "spring.profiles.include", "spring.profiles.default")
	c.leaveAll("", "spring.profiles.group")
}
