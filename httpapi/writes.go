package httpapi

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strconv"

	"example.com/eurekad/eureka"
	"example.com/eurekad/fsm"
	"example.com/eurekad/server"
)

func register(c *Call) error {
	in, err := c.readRegistration()
	if err != nil {
		return err
	}
	err = c.withKey(func(key eureka.Key) error {
		if key.App != in.App {
			return server.ErrNotFound
		}
		return c.Server.Write(c.Actor(), &fsm.Register{Instance: in})
	})
	if errors.Is(err, server.ErrNotFound) {
		return Errorf(http.StatusBadRequest, "bad registration: the app is %.100q in the body and %.100q in the path", in.App, c.key.App)
	} else if err != nil {
		return err
	}
	return c.Start(http.StatusNoContent)
}

// renew ignores the body, which Jersey sends, and the overriddenstatus parameter, with which nacos-sync would undo drains.
func renew(c *Call) (err error) {
	var h server.Heartbeat
	if h.LastDirty, err = c.lastDirty(); err != nil {
		return err
	}
	if text := c.Query("status"); text != "" {
		h.Status, err = eureka.ParseStatus(text)
		h.HasStatus = err == nil // Spring's WebClient would read a 400 as success.
	}
	err = c.withKey(func(key eureka.Key) error {
		h.Key = key
		return c.Server.Renew(h)
	})
	if err != nil {
		return err
	}
	return c.Start(http.StatusOK)
}

func (c *Call) lastDirty() (int64, error) {
	text := c.Query("lastDirtyTimestamp")
	if text == "" || text == "null" {
		return 0, nil
	}
	millis, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0, Errorf(http.StatusBadRequest, "lastDirtyTimestamp is %.40q, want milliseconds", text)
	}
	return millis, nil
}

// change writes a command for the instance that the path names.
func (c *Call) change(command func(eureka.Key) fsm.Command) error {
	if err := c.withKey(func(key eureka.Key) error { return c.Server.Write(c.Actor(), command(key)) }); err != nil {
		return err
	}
	return c.Start(http.StatusOK)
}

func cancel(c *Call) error {
	return c.change(func(key eureka.Key) fsm.Command { return &fsm.Cancel{Key: key} })
}

func (c *Call) statusParameters(otherwise string) (eureka.Status, int64, error) {
	status, err := eureka.ParseStatus(cmp.Or(c.Query("value"), otherwise))
	if err != nil {
		return 0, 0, Errorf(http.StatusBadRequest, "the value parameter: %w", err)
	}
	lastDirty, err := c.lastDirty()
	return status, lastDirty, err
}

func setOverride(c *Call) error {
	status, lastDirty, err := c.statusParameters("")
	if err != nil {
		return err
	}
	return c.change(func(key eureka.Key) fsm.Command {
		return &fsm.SetOverride{Key: key, Status: status, LastDirty: lastDirty}
	})
}

func deleteOverride(c *Call) error {
	status, lastDirty, err := c.statusParameters(eureka.OutOfService.String()) // which restores the reported status
	if err != nil {
		return err
	}
	return c.change(func(key eureka.Key) fsm.Command {
		return &fsm.DeleteOverride{Key: key, Status: status, LastDirty: lastDirty}
	})
}

func setMetadata(c *Call) error {
	values := map[string]string{}
	for rawKey, rawValue := range c.rawQuery() {
		key, keyErr := url.QueryUnescape(rawKey)
		value, valueErr := url.QueryUnescape(rawValue)
		if err := cmp.Or(keyErr, valueErr, eureka.CheckText(key), eureka.CheckText(value)); err != nil {
			return Errorf(http.StatusBadRequest, "metadata %.40q: %w", rawKey, err)
		}
		if _, seen := values[key]; !seen {
			values[key] = value
		}
	}
	metadata := eureka.NewMetadata(values)
	if err := metadata.Check(); err != nil {
		return Errorf(http.StatusBadRequest, "%w", err)
	}
	return c.change(func(key eureka.Key) fsm.Command { return &fsm.SetMetadata{Key: key, Metadata: metadata} })
}

func setASGStatus(*Call) error {
	return Errorf(http.StatusBadRequest, "autoscaling groups are not supported; override the status of their instances")
}
