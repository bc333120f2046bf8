package cluster

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"

	"github.com/hashicorp/go-hclog"
)

// raftLogger passes Raft's lines to log. Most are for debugging: this package says once that a member is unreachable
// or that the leader has changed, where Raft says it many times a second.
func raftLogger(log *slog.Logger) hclog.Logger {
	logger := hclog.NewInterceptLogger(&hclog.LoggerOptions{Output: io.Discard, Level: hclog.Off})
	logger.RegisterSink(raftSink{log})
	return logger
}

type raftSink struct{ log *slog.Logger }

var routineFailures = []string{
	"failed to heartbeat", "failed to appendEntries", "failed to make requestVote", "failed to get log",
	"failed to decode incoming", "failed to flush", "peer has newer term", "failed to send snapshot",
}

func (s raftSink) Accept(_ string, from hclog.Level, text string, args ...any) {
	level := slog.LevelDebug
	if from == hclog.Error && !slices.ContainsFunc(routineFailures, func(start string) bool { return strings.HasPrefix(text, start) }) {
		level = slog.LevelError
	}
	if s.log.Enabled(context.Background(), level) {
		texts := make([]any, len(args))
		for i, arg := range args {
			texts[i] = fmt.Sprint(arg)
		}
		s.log.Log(context.Background(), level, "raft: "+text, texts...)
	}
}
