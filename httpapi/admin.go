package httpapi

import (
	"net/http"
	"slices"
	"time"

	"example.com/eurekad/cluster"
	"example.com/eurekad/httpapi/access"
	"example.com/eurekad/server"
)

// adminTime is how long a backup, a restore or a snapshot may take.
const adminTime = time.Hour

func (a *API) handleAdminRoutes() {
	handle := func(method, path, operation string, handler func(*Call) error) {
		a.Handle(method, "/v1/admin"+path, Route{Operation: operation, Role: access.Operate, Handler: handler, priority: heartbeats})
	}
	handle(http.MethodPost, "/members", "members", changeMembers)
	handle(http.MethodGet, "/backup", "backup", backup)
	handle(http.MethodPost, "/restore", "restore", restore)
	handle(http.MethodPost, "/expiry/pause", "pause", pauseExpiry)
	handle(http.MethodPost, "/expiry/resume", "resume", func(c *Call) error { return c.done(c.Server.ResumeExpiry(c.Actor())) })
	handle(http.MethodPost, "/snapshot", "snapshot", func(c *Call) error {
		c.TakeTime(adminTime)
		return c.done(c.Server.Cluster().Snapshot(c.Request.Context()))
	})
	handle(http.MethodGet, "/digest", "digest", func(c *Call) error {
		index, digest := c.Server.Cluster().Digest()
		return c.JSON(http.StatusOK, map[string]any{"index": index, "digest": digest})
	})
}

func (c *Call) done(err error) error {
	if err != nil {
		return err
	}
	return c.Start(http.StatusNoContent)
}

func changeMembers(c *Call) error {
	change := cluster.MemberChange{Action: cluster.MemberAction(c.Query("action")), Peer: cluster.Peer{ID: c.Query("id"), Address: c.Query("address")}}
	node := c.Server.Cluster()
	if err := node.ChangeMembers(c.Request.Context(), change); err != nil {
		return err
	}
	status := node.Status()
	if change.Action == cluster.Remove && change.ID == status.Node { // Raft need never tell a node of its own removal.
		status.Members = slices.DeleteFunc(status.Members, func(m cluster.Member) bool { return m.ID == change.ID })
		return c.JSON(http.StatusOK, status)
	}
	_ = node.Sync() // so that the reply shows the change, which is made either way
	return c.JSON(http.StatusOK, node.Status())
}

func pauseExpiry(c *Call) error {
	d, err := time.ParseDuration(c.Query("for"))
	if err != nil {
		return Errorf(http.StatusBadRequest, "the for parameter is %.40q, want a duration such as 30m", c.Query("for"))
	}
	return c.done(c.Server.PauseExpiry(c.Actor(), d))
}

func backup(c *Call) error {
	write, err := c.Server.Backup()
	if err != nil {
		return err
	}
	c.TakeTime(adminTime)
	c.Writer.Header().Set("Content-Type", "application/octet-stream")
	_ = c.Start(http.StatusOK)
	return write(c.Writer)
}

func restore(c *Call) error {
	c.TakeTime(adminTime)
	state, err := server.ReadBackup(c.Request.Body)
	if err != nil {
		return err
	}
	c.api.config.Log.Warn("restoring a backup", "instances", state.Summary().Counts.Total(), "user", c.User.Name, "address", c.Actor().Address)
	return c.done(c.Server.Restore(c.Actor(), state))
}
