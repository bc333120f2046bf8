package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"example.com/eurekad/httpapi"
	"example.com/eurekad/httpapi/peering"
	"example.com/eurekad/server"
	"example.com/eurekad/server/bridge"
)

func bridgeAddition(f *pflag.FlagSet) addition {
	var config bridge.Config
	// Not a StringSlice, whose errors would quote a password.
	urls := f.StringArray("bridge", nil, "service `URL`s of Eureka servers to share one registry with, separated by commas")
	f.DurationVar(&config.Interval, "bridge-interval", 30*time.Second, "time between two comparisons with a Eureka server's whole registry")
	return addition{
		configure: func(*server.Config, *httpapi.Config) error {
			if config.Interval < time.Second {
				return errors.New("--bridge-interval must be 1s or more")
			}
			for i, url := range listItems(*urls) {
				peer, err := bridge.NewPeer(url)
				if err != nil {
					return fmt.Errorf("--bridge, URL %d: %w", i+1, err)
				}
				if !slices.ContainsFunc(config.Peers, func(p *bridge.Peer) bool { return p.URL() == peer.URL() }) {
					config.Peers = append(config.Peers, peer)
				}
			}
			return nil
		},
		attach: func(node *server.Server, api *httpapi.API) error {
			if len(config.Peers) > 0 {
				b := bridge.New(node, config)
				node.Attach(b.Extension())
				peering.Handle(api, b)
			}
			return nil
		},
	}
}

// listItems splits the values of a repeated flag at commas, and leaves out what is blank.
func listItems(values []string) (items []string) {
	for item := range strings.SplitSeq(strings.Join(values, ","), ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}
