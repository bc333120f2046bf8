package cli

import (
	"strings"
	"testing"
)

// serveSettings returns some flags of serve, as a config file leaves them.
func serveSettings(config string) (string, error) {
	serve, _, _ := rootCommand().Find([]string{"serve"})
	err := fillFromYAML(serve, []byte(config))
	var values []string
	for _, name := range []string{"data-dir", "node-id", "peers", "self-preservation", "privileged-client"} {
		values = append(values, serve.Flag(name).Value.String())
	}
	return strings.Join(values, " "), err
}

const cleanConfig = "data-dir: /data\nnode-id: 01\npeers: a=h:1,b=h:2\nself-preservation: true\nprivileged-client: [x, y]\n"

var sameConfigs = []string{
	cleanConfig,
	"\uFEFF" + strings.ReplaceAll(cleanConfig, "\n", "\r\n"),
	strings.ReplaceAll(cleanConfig, "\n", "\n---\n"),
	"DATA_DIR: ' /data '\nnodeId: 01\nPeers:\n  a: h:1\n  b: h:2\nself_preservation: Yes\nprivileged-client: x,y\nusers-file:\n",
	"server: &list [x, y]\ndata-dir: /data\nnode-id: '01'\npeers:\n- a=h:1\n- b=h:2\nself-preservation: on\nprivileged-client: *list\n",
}

func TestAConfigFileReadsTheSameHoweverItIsWritten(t *testing.T) {
	for _, config := range sameConfigs {
		if got, err := serveSettings(config); err != nil || got != "/data 01 [a=h:1,b=h:2] true [x,y]" {
			t.Errorf("%q gives %s, %v", config, got, err)
		}
	}
}

var badConfigs = map[string]string{
	"SECRETKEYGIVENBYMISTAKE":    "want lines such as",
	"- name: SECRET":             "want lines such as",
	"\nuser-file: users.yml":     `line 2: "user-file" is not a setting`,
	"data-dir: a\ndata_dir: b":   "line 2: data-dir is set twice",
	"data-dir: [a, b]":           "takes one value",
	"peers: &loop [*loop]":       "alias",
	"peers: {a: h:1, a: h:2}":    "repeats a key",
	"election-timeout: 1000":     "election-timeout",
	"self-preservation: perhaps": "self-preservation",
}

func TestABadConfigFileIsRefused(t *testing.T) {
	for config, want := range badConfigs {
		if _, err := serveSettings(config); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%q gives %v, want %q", config, err, want)
		}
	}
}

func FuzzConfigFile(f *testing.F) {
	for _, config := range sameConfigs {
		f.Add(config)
	}
	for config := range badConfigs {
		f.Add(config)
	}
	f.Fuzz(func(t *testing.T, config string) {
		first, err := serveSettings(config)
		if again, errAgain := serveSettings(config); again != first || (err == nil) != (errAgain == nil) {
			t.Fatalf("it reads as %s, %v, and then as %s, %v", first, err, again, errAgain)
		}
	})
}
