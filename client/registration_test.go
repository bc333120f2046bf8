package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

// diary is a server in memory, so that these tests run on synctest's clock.
type diary struct {
	start time.Time

	mu       sync.Mutex
	statuses map[string]int // by method; 200 if absent
	entries  []string
	stamp    int64
}

func (d *diary) RoundTrip(r *http.Request) (*http.Response, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	entry, w := fmt.Sprint(time.Since(d.start), " ", r.Method), httptest.NewRecorder()
	if status := d.statuses[r.Method]; status != 0 {
		w.WriteHeader(status)
	}
	if r.Method == http.MethodPost {
		body, _ := io.ReadAll(r.Body)
		in, err := eureka.JSON.DecodeRegistration(body)
		if entry += " " + in.Status.String() + in.Metadata.Get("v"); err != nil || in.LastDirty <= d.stamp {
			entry += " with a bad body or an old stamp"
		} else if w.Code == http.StatusOK {
			d.stamp = in.LastDirty
		}
	}
	if w.Code < http.StatusInternalServerError {
		d.entries = append(d.entries, entry)
	}
	return w.Result(), nil
}

func (d *diary) answer(method string, status int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.statuses[method] = status
}

// after lets time pass, and returns the requests since the last call, less those answered with 5xx.
func (d *diary) after(pause time.Duration) string {
	time.Sleep(pause)
	synctest.Wait()
	d.mu.Lock()
	defer d.mu.Unlock()
	defer func() { d.entries = nil }()
	return strings.Join(d.entries, ", ")
}

func withDiary(t *testing.T, test func(t *testing.T, d *diary, start func(RegistrationConfig) (*Registration, error))) {
	synctest.Test(t, func(t *testing.T) {
		d := &diary{start: time.Now(), statuses: map[string]int{}}
		c := newClient(t, Config{HTTPClient: &http.Client{Transport: d}}, "127.0.0.1:1")
		test(t, d, func(config RegistrationConfig) (*Registration, error) {
			r, err := c.StartRegistration(t.Context(), NewInstance("orders", "127.0.0.1", 8080), config)
			if err == nil {
				t.Cleanup(func() { r.Close() })
			}
			return r, err
		})
	})
}

func TestARegistrationsLife(t *testing.T) {
	withDiary(t, func(t *testing.T, d *diary, start func(RegistrationConfig) (*Registration, error)) {
		r, _ := start(RegistrationConfig{Linger: 15 * time.Second})
		expect(t, d.after(time.Minute), "0s POST UP, 30s PUT, 1m0s PUT")
		d.answer(http.MethodPut, 404)
		expect(t, d.after(30*time.Second), "1m30s PUT, 1m30s POST UP")
		d.answer(http.MethodPut, 0)
		harness.Check(t, r.Update(func(in *eureka.Instance) { in.Lease.RenewalInterval = 10 }))
		expect(t, d.after(10*time.Second), "1m30s POST UP, 1m40s PUT")
		harness.Check(t, r.Close())
		expect(t, d.after(time.Hour), "1m40s POST DOWN, 1m50s PUT, 1m55s DELETE")
		expect(t, r.SetStatus(eureka.Up), "the registration is closed")
	})
}

func TestChangesAreSentAtOnceThenSpacedOutAndNeverLost(t *testing.T) {
	withDiary(t, func(t *testing.T, d *diary, start func(RegistrationConfig) (*Registration, error)) {
		r, _ := start(RegistrationConfig{KeepOnClose: true})
		for i := range 50 {
			harness.Check(t, r.SetMetadata("v", fmt.Sprint(i)))
			synctest.Wait()
		}
		expect(t, d.after(5*time.Second), "0s POST UP, 0s POST UP0, 0s POST UP1, 0s POST UP2, 0s POST UP3, 0s POST UP4, 1s POST UP49")

		d.answer(http.MethodPost, 503)
		harness.Check(t, r.SetMetadata("v", "last"))
		expect(t, d.after(time.Minute), "31s PUT, 1m1s PUT")
		expect(t, errors.Is(r.Err(), ErrUnavailable), "true")
		d.answer(http.MethodPost, 0)
		expect(t, strings.Count(d.after(time.Minute), "POST UPlast"), "1")
		harness.Check(t, errors.Join(r.Err(), r.Close()))
		expect(t, d.after(time.Hour), "")
	})
}

func TestABadChangeChangesNothing(t *testing.T) {
	withDiary(t, func(t *testing.T, _ *diary, start func(RegistrationConfig) (*Registration, error)) {
		r, _ := start(RegistrationConfig{})
		before := r.Instance()
		for _, change := range []func(*eureka.Instance){
			func(in *eureka.Instance) { in.ID = "other" },
			func(in *eureka.Instance) { in.HostName = "" },
			func(in *eureka.Instance) { in.Lease.Duration = 30 },
		} {
			expect(t, r.Update(change) != nil && r.Instance() == before, "true")
		}
	})
}

func TestAnOutageAtTheStart(t *testing.T) {
	withDiary(t, func(t *testing.T, d *diary, start func(RegistrationConfig) (*Registration, error)) {
		d.answer(http.MethodPost, 503)
		_, err := start(RegistrationConfig{Required: true})
		expect(t, errors.Is(err, ErrUnavailable), "true")
		_, err = start(RegistrationConfig{})
		harness.Check(t, err)
		expect(t, d.after(time.Hour), "")
		d.answer(http.MethodPost, 0)
		expect(t, strings.Count(d.after(30*time.Second), "POST UP"), "1")
	})
}

func TestHealthDrivesTheStatusThroughTheMapper(t *testing.T) {
	withDiary(t, func(t *testing.T, d *diary, start func(RegistrationConfig) (*Registration, error)) {
		var heard []eureka.Status
		results := []eureka.Status{eureka.Starting, eureka.Up, eureka.OutOfService}
		r, _ := start(RegistrationConfig{
			HealthInterval: 40 * time.Second,
			Health: func(ctx context.Context) (status eureka.Status, err error) {
				if len(results) == 0 { // A check that hangs holds up no heartbeat.
					<-ctx.Done()
					return eureka.Up, ctx.Err()
				}
				status, results = results[0], results[1:]
				return status, nil
			},
			MapStatus: func(current, proposed eureka.Status) eureka.Status {
				if proposed == eureka.OutOfService {
					return current
				}
				return proposed
			},
			OnStatus: func(_, current eureka.Status) { heard = append(heard, current) },
		})
		expect(t, d.after(159*time.Second), "0s POST STARTING, 30s PUT, 40s POST UP, 1m10s PUT, 1m40s PUT, 2m10s PUT")
		expect(t, strings.Contains(d.after(2*time.Second), "2m40s POST DOWN"), "true")
		r.Close()
		expect(t, heard, "[STARTING UP DOWN]")
	})
}
