// A service around fargo, which leaves the timing of every call to its user. It speaks JSON if FARGO_JSON is set.
package main

import (
	"context"
	"encoding/json"
	"log"
	"net/http"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/hudl/fargo"
)

func main() {
	name, port, urls := os.Args[1], os.Args[2], os.Args[3]
	number, err := strconv.Atoi(port)
	check(err)
	connect := func() *fargo.EurekaConnection { // One is not safe to share between goroutines.
		conn := fargo.NewConn(strings.Split(strings.ReplaceAll(urls, "/eureka/", "/eureka"), ",")...)
		conn.UseJson = os.Getenv("FARGO_JSON") != ""
		return &conn
	}
	instance := &fargo.Instance{
		InstanceId: "127.0.0.1:" + name + ":" + port, App: name, VipAddress: name, Status: fargo.UP,
		HostName: "127.0.0.1", IPAddr: "127.0.0.1", Port: number, PortEnabled: true,
		DataCenterInfo: fargo.DataCenterInfo{Name: fargo.MyOwn},
		LeaseInfo:      fargo.LeaseInfo{RenewalIntervalInSecs: 1, DurationInSecs: 10},
	}
	stopped, _ := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	conn := connect()
	check(conn.RegisterInstance(instance))
	http.HandleFunc("/seen", func(w http.ResponseWriter, _ *http.Request) { listSeen(w, connect()) })
	go func() { check(http.ListenAndServe("127.0.0.1:"+port, nil)) }()

	for {
		select {
		case <-stopped.Done():
			check(conn.DeregisterInstance(instance))
			return
		case <-time.After(time.Second):
			if status, _ := fargo.HTTPResponseStatusCode(conn.HeartBeatInstance(instance)); status == http.StatusNotFound {
				check(conn.ReregisterInstance(instance))
			}
		}
	}
}

func listSeen(w http.ResponseWriter, conn *fargo.EurekaConnection) {
	apps, err := conn.GetApps()
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	var seen []map[string]any
	for _, app := range apps {
		for _, in := range app.Instances {
			seen = append(seen, map[string]any{"app": app.Name, "id": in.Id(), "status": in.Status})
		}
	}
	_ = json.NewEncoder(w).Encode(seen) // The test asks again.
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
