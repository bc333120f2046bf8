package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
)

// servers decides which server to try next.
type servers struct {
	config *Config
	fixed  []*server

	mu         sync.Mutex
	found      []*server // in DNS
	nextLookup time.Time
	current    *server // the last that worked
	leaveAt    time.Time
}

func newServers(config *Config) (*servers, error) {
	p := &servers{config: config}
	add := func(zone string, urls []string) error {
		for i, text := range urls {
			s, err := parseServer(text, config.ExactURLs)
			if err != nil {
				return fmt.Errorf("%s %d: %w", strings.TrimSpace(zone+" server"), i+1, err)
			}
			s.zone = zone
			p.fixed = append(p.fixed, s)
		}
		return nil
	}
	err := add("", config.Servers)
	for zone, urls := range config.ZoneServers {
		err = cmp.Or(err, add(zone, urls))
	}
	switch {
	case config.DNS == nil && len(p.fixed) == 0:
		err = cmp.Or(err, errors.New("no server is named"))
	case config.DNS != nil && (config.DNS.Domain == "" || config.DNS.Region == ""):
		err = cmp.Or(err, errors.New("DNS needs a domain and a region"))
	}
	return p, err
}

// candidates returns every server: the current one, those of our zone, the others, and last those in quarantine.
func (p *servers) candidates(ctx context.Context) ([]*server, error) {
	err := p.lookUp(ctx)

	p.mu.Lock()
	defer p.mu.Unlock()
	all := slices.Concat(p.fixed, p.found)
	if len(all) == 0 {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	if !p.config.InOrder {
		shuffle(all)
	}
	now := time.Now()
	if p.current != nil && !now.Before(p.leaveAt) {
		p.current.redirected, p.current = endpoint{}, nil
	}
	rank := func(s *server) time.Duration {
		switch left := s.failedAt.Add(p.config.Quarantine).Sub(now); {
		case s == p.current:
			return -2
		case left > 0:
			return left
		case sameZone(p.config.Zone, s.zone):
			return -1
		}
		return 0
	}
	slices.SortStableFunc(all, func(a, b *server) int { return cmp.Compare(rank(a), rank(b)) })
	return all, nil
}

// lookUp renews the servers from DNS when that is due. A failure keeps those that are known.
func (p *servers) lookUp(ctx context.Context) error {
	p.mu.Lock()
	due := p.config.DNS != nil && (len(p.fixed)+len(p.found) == 0 || !time.Now().Before(p.nextLookup))
	if due {
		p.nextLookup = time.Now().Add(cmp.Or(p.config.DNS.Interval, 5*time.Minute))
	}
	p.mu.Unlock()
	if !due {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, p.config.Timeout)
	defer cancel()
	found, err := p.config.DNS.servers(ctx)
	if err != nil {
		p.config.Logger.Warn("cannot find the registry's servers in DNS", "error", err)
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	if err != nil && len(p.found) > 0 {
		return err
	}
	for i, s := range found {
		if known := slices.IndexFunc(p.found, func(old *server) bool { return old.endpoint == s.endpoint }); known >= 0 {
			found[i] = p.found[known]
		}
	}
	p.found = found
	return err
}

func (p *servers) endpoint(s *server) endpoint {
	p.mu.Lock()
	defer p.mu.Unlock()
	return cmp.Or(s.redirected, s.endpoint)
}

func (p *servers) worked(s *server, at endpoint) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s.failedAt, s.redirected = time.Time{}, at
	if p.current == nil {
		p.current, p.leaveAt = s, time.Now().Add(p.stay())
	}
}

// stay returns a time to stay with a server.
func (p *servers) stay() time.Duration { return p.config.Rebalance/2 + rand.N(p.config.Rebalance) }

func (p *servers) failed(s *server) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s.failedAt, s.redirected = time.Now(), endpoint{}
	if p.current == s {
		p.current = nil
	}
}

// user returns the credentials for a URL, which only a known server has.
func (p *servers) user(u *url.URL) (user *url.Userinfo, known bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	want := origin(u)
	for _, s := range slices.Concat(p.fixed, p.found) {
		if s.origin == want {
			user, known = cmp.Or(user, s.user), true
		}
	}
	if known && user == nil && p.config.Username != "" {
		user = url.UserPassword(p.config.Username, p.config.Password)
	}
	return user, known
}

func sameZone(ours, theirs string) bool { return ours != "" && strings.EqualFold(ours, theirs) }

func shuffle[T any](list []T) {
	rand.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
}
