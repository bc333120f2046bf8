package dashboard

import (
	"cmp"
	"encoding/json"
	"net"
	"net/http"
	"strconv"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/fsm"
	"example.com/eurekad/httpapi"
	"example.com/eurekad/server"
	"example.com/eurekad/server/lease"
)

// instanceRow is an instance as a list shows it.
type instanceRow struct {
	App        string        `json:"app"`
	ID         string        `json:"id"`
	Status     eureka.Status `json:"status"`
	Override   eureka.Status `json:"override,omitzero"`
	Address    string        `json:"address"`
	Zone       string        `json:"zone"`
	Registered int64         `json:"registered"`
	Renewed    int64         `json:"renewed"`
	Late       bool          `json:"late"`
}

func servingPort(in *eureka.Instance) int32 {
	if in.SecurePort.Enabled {
		return in.SecurePort.Number
	}
	return in.Port.Number
}

// lateness is the second that an instance may be late, and the time that a renewal takes to reach every node.
const lateness = 3 * time.Second

// late reports whether an instance has missed a heartbeat, as far as this node has heard.
func late(r *fsm.Record, now time.Time) bool {
	interval := time.Duration(cmp.Or(r.Lease.RenewalInterval, eureka.DefaultRenewalInterval)) * time.Second
	return now.Sub(time.UnixMilli(r.Renewed())) > interval+lateness
}

func rowOf(r *fsm.Record) instanceRow {
	address := net.JoinHostPort(r.IPAddr, strconv.Itoa(int(servingPort(&r.Instance))))
	return instanceRow{r.App, r.ID, r.Status, r.Override, address, r.Zone(), r.Lease.Registered, r.Renewed(), late(r, time.Now())}
}

func getInstance(c *httpapi.Call) error {
	if err := c.Read(); err != nil {
		return err
	}
	key, state := eureka.NewKey(c.Query("app"), c.Query("id")), c.Server.State()
	record, revision := state.Find(key)
	if c.SetRevision(revision); record == nil {
		return server.ErrNotFound
	}
	in := record.Current()
	terms := lease.Terms{Duration: time.Duration(in.Lease.Duration) * time.Second, Interval: time.Duration(in.Lease.RenewalInterval) * time.Second}
	return c.JSON(http.StatusOK, struct {
		instanceRow
		Reported eureka.Status   `json:"reported"`
		Lease    float64         `json:"lease"` // the seconds of silence that end it
		Via      string          `json:"via"`
		Document json.RawMessage `json:"document"`
	}{rowOf(record), record.Reported, terms.Length().Seconds(), state.Via(key), eureka.JSON.AppendItem(nil, &in, false)})
}
