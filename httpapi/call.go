package httpapi

import (
	"encoding/json"
	"net"
	"net/http"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"example.com/eurekad/eureka"
	"example.com/eurekad/fsm"
	"example.com/eurekad/httpapi/access"
	"example.com/eurekad/server"
)

// Call is one request and its reply. A handler either sends a reply or returns an error.
type Call struct {
	Request *http.Request
	Writer  http.ResponseWriter
	Server  *server.Server
	User    *access.User // never nil in a handler

	api     *API
	context echo.Context
	status  int
	started bool

	// What a Eureka path names: decoded, and as it was sent.
	key           eureka.Key
	rawApp, rawID string
}

func (a *API) newCall(c echo.Context) Call {
	return Call{Request: c.Request(), Writer: c.Response().Writer, Server: a.server, api: a, context: c, status: http.StatusOK}
}

// Param returns the part of the path that a route's :name or * matched.
func (c *Call) Param(name string) string { return c.context.Param(name) }

// header is Header.Get for a name that is already canonical.
func (c *Call) header(name string) string {
	if values := c.Request.Header[name]; len(values) > 0 {
		return values[0]
	}
	return ""
}

const (
	agentHeader   = "Discoveryidentity-Name"
	maxAgentBytes = 100
)

// Actor returns who is calling, for the history.
func (c *Call) Actor() fsm.Actor {
	address, _, _ := net.SplitHostPort(c.Request.RemoteAddr)
	agent := c.header(agentHeader)
	return fsm.Actor{User: c.User.Name, Address: address, Agent: strings.ToValidUTF8(agent[:min(len(agent), maxAgentBytes)], "")}
}

// Header values that every reply can share.
var (
	modeValues = map[server.Mode][]string{server.Strict: {string(server.Strict)}, server.Local: {string(server.Local)}}
	noSniff    = []string{"nosniff"}
)

func (c *Call) mode() (server.Mode, error) {
	text := c.header(eureka.ConsistencyHeader)
	if text == "" {
		return c.Server.Config().Consistency, nil
	}
	mode, err := server.ParseMode(text)
	if err != nil {
		return "", Errorf(http.StatusBadRequest, "%s: %w", eureka.ConsistencyHeader, err)
	}
	return mode, nil
}

// Read makes the server's state as fresh as the request demands, and says in the reply what it got.
func (c *Call) Read() error {
	mode, err := c.mode()
	if err == nil {
		mode, err = c.Server.Read(mode)
	}
	if err == nil {
		c.Writer.Header()[eureka.ConsistencyHeader] = modeValues[mode]
	}
	return err
}

// SetRevision says in the reply which revision it shows, and of which cluster.
func (c *Call) SetRevision(revision uint64) {
	header, values := c.Writer.Header(), []string{strconv.FormatUint(revision, 10), c.Server.Cluster().Identity()}
	header[eureka.RevisionHeader], header[eureka.ClusterHeader] = values[:1:1], values[1:]
}

// Start sends the status and headers. The handler then writes any body to Writer.
func (c *Call) Start(status int) error {
	c.status, c.started = status, true
	c.Writer.WriteHeader(status)
	return nil
}

// Send sends a whole reply.
func (c *Call) Send(status int, mediaType string, body []byte) error {
	header := c.Writer.Header()
	header["Content-Type"], header["X-Content-Type-Options"] = []string{mediaType}, noSniff
	header["Content-Length"] = []string{strconv.Itoa(len(body))}
	_ = c.Start(status)
	_, _ = c.Writer.Write(body) // A client that has left needs nothing more.
	return nil
}

// JSON sends a value.
func (c *Call) JSON(status int, value any) error {
	body, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return c.Send(status, "application/json", append(body, '\n'))
}

// Text sends a line of plain text.
func (c *Call) Text(status int, line string) error {
	return c.Send(status, "text/plain; charset=utf-8", []byte(line+"\n"))
}
