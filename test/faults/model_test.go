package main

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"example.com/eurekad/eureka"
)

func TestModel(t *testing.T) {
	type step struct {
		call
		outcome
	}
	write := func(token string) step { return step{call{Verb: register, Token: token}, outcome{}} }
	maybe := func(token string) step { return step{call{Verb: register, Token: token}, outcome{Unknown: true}} }
	see := func(token string) step {
		return step{call{Verb: read}, outcome{Record: record{Registration: token, Status: eureka.Up}}}
	}
	for name, test := range map[string]struct {
		steps []step
		legal bool
	}{
		"an unknown write never applies":     {[]step{write("a"), maybe("b"), see("a")}, true},
		"an unknown write applies late":      {[]step{maybe("a"), write("b"), see("b"), see("a")}, true},
		"an unknown write applies twice":     {[]step{maybe("a"), see("a"), write("b"), see("a")}, false},
		"a stale read":                       {[]step{write("a"), write("b"), see("a")}, false},
		"a lost write":                       {[]step{write("a"), {call{Verb: read}, outcome{}}}, false},
		"a heartbeat of nobody is confirmed": {[]step{{call{Verb: renew}, outcome{Found: true}}}, false},
	} {
		var history []porcupine.Operation
		for i, s := range test.steps {
			history = append(history, operation(s.call, s.outcome, time.Duration(2*i), time.Duration(2*i+1)))
		}
		if err := linearizable(history, filepath.Join(t.TempDir(), "history.html")); (err == nil) != test.legal {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
