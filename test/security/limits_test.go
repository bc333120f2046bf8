package security

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

const maxBody = 1 << 20

func gzipped(data []byte) []byte {
	var b bytes.Buffer
	z := gzip.NewWriter(&b)
	_, _ = z.Write(data)
	z.Close()
	return b.Bytes()
}

// padded returns a registration of just this many bytes.
func padded(size int) []byte {
	body := eureka.JSON.AppendInstance(nil, new(harness.Instance("app", "i")))
	return append(body, bytes.Repeat([]byte(" "), size-len(body))...)
}

// send writes the start of a request on a connection of its own, which the test's end closes.
func send(t *testing.T, n *harness.Node, text string) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(n.URL, "http://"))
	harness.Check(t, err)
	t.Cleanup(func() { conn.Close() })
	harness.Check(t, conn.SetDeadline(time.Now().Add(harness.Patience)))
	_, _ = io.WriteString(conn, text) // The node may have answered already.
	return conn
}

const registrationHead = "POST /eureka/apps/APP HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"

func wantOn(t *testing.T, conn net.Conn, status int) {
	t.Helper()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	harness.Check(t, err)
	defer response.Body.Close()
	if response.StatusCode != status {
		t.Errorf("got %s, want %d", response.Status, status)
	}
}

func TestBodiesAndHeadersHaveLimits(t *testing.T) {
	t.Parallel()
	n := startLone(t)
	post := func(body []byte, headers ...string) harness.Reply {
		return harness.Do(http.MethodPost, n.EurekaURL()+"apps/APP", body, headers...)
	}
	const zipped = "Content-Encoding: gzip"
	want(t, post(padded(maxBody)), http.StatusNoContent)
	want(t, post(gzipped(padded(maxBody)), zipped), http.StatusNoContent)
	want(t, post(gzipped(padded(maxBody+1)), zipped), http.StatusRequestEntityTooLarge)
	want(t, post(bytes.Repeat(gzipped(make([]byte, maxBody)), 100), zipped), http.StatusRequestEntityTooLarge)
	want(t, post(padded(1000), zipped), http.StatusBadRequest)
	want(t, post(padded(1000), "Content-Encoding: br"), http.StatusUnsupportedMediaType)
	// Neither of these bodies ever ends.
	wantOn(t, send(t, n, fmt.Sprintf("%sContent-Length: %d\r\n\r\n", registrationHead, maxBody+1)), http.StatusRequestEntityTooLarge)
	wantOn(t, send(t, n, registrationHead+"Transfer-Encoding: chunked\r\n\r\n40000000\r\n"+string(padded(maxBody+1))), http.StatusRequestEntityTooLarge)

	want(t, n.API().Get("apps", "Cookie: "+strings.Repeat("x", 63<<10)), http.StatusOK)
	wantOn(t, send(t, n, registrationHead+"Cookie: "+strings.Repeat("x", 70<<10)), http.StatusRequestHeaderFieldsTooLarge)

	in := harness.Instance("app", "i")
	nest := func(format eureka.Format, before, opening, closing string, depth int) harness.Reply {
		unknown := strings.Repeat(opening, depth) + strings.Repeat(closing, depth)
		if format == eureka.JSON {
			unknown = `"x":` + unknown + ","
		}
		return post(bytes.Replace(format.AppendInstance(nil, &in), []byte(before), []byte(unknown+before), 1), "Content-Type: "+format.MediaType())
	}
	for depth, status := range map[int]int{30: http.StatusNoContent, 33: http.StatusBadRequest, 100_000: http.StatusBadRequest} {
		want(t, nest(eureka.JSON, `"hostName"`, "[", "]", depth), status)
		want(t, nest(eureka.XML, "<hostName>", "<x>", "</x>", depth), status)
	}
	entity := `<!DOCTYPE instance [<!ENTITY a "localhost">]>` + strings.Replace(string(eureka.XML.AppendInstance(nil, &in)), "localhost", "&a;", 1)
	want(t, post([]byte(entity), "Content-Type: application/xml"), http.StatusBadRequest)
}

func TestARegistrationHasLimits(t *testing.T) {
	t.Parallel()
	n := startLone(t)
	text := func(size int) string { return strings.Repeat("x", size) }
	keys := func(count int) eureka.Metadata {
		values := map[string]string{}
		for i := range count {
			values[fmt.Sprint("k", i)] = ""
		}
		return eureka.NewMetadata(values)
	}
	for _, limit := range []struct {
		most int
		set  func(*eureka.Instance, int)
	}{
		{1024, func(in *eureka.Instance, size int) { in.ID = text(size) }},
		{8192, func(in *eureka.Instance, size int) { in.HomePageURL = text(size) }},
		{64, func(in *eureka.Instance, size int) { in.VIPAddress = "v" + strings.Repeat(",v", size-1) }},
		{1000, func(in *eureka.Instance, size int) { in.Metadata = in.Metadata.With(text(size), "") }},
		{256 << 10, func(in *eureka.Instance, size int) { in.Metadata = in.Metadata.With("k", text(size-3)) }},
		{365 * 24 * 60 * 60, func(in *eureka.Instance, size int) { in.Lease.Duration = int32(size) }},
		{2048, func(in *eureka.Instance, size int) { in.Metadata = keys(size) }},
	} {
		for size, status := range map[int]int{limit.most: http.StatusNoContent, limit.most + 1: http.StatusBadRequest} {
			in := harness.Instance("app", "i")
			limit.set(&in, size)
			reply := register(n, in)
			if want(t, reply, status); size > limit.most && !strings.Contains(string(reply.Body), fmt.Sprint(limit.most)) {
				t.Errorf("%q does not name the limit of %d", reply.Body, limit.most)
			}
		}
	}
	want(t, n.API().SetMetadata(eureka.NewKey("app", "i"), "one", "more"), http.StatusBadRequest)
}

func TestSlowConnectionsAreDropped(t *testing.T) {
	t.Parallel()
	n, secure := startLone(t), startHTTPS(t)
	body := send(t, n, registrationHead+"Content-Length: 1000\r\n\r\n{")
	stalled := []net.Conn{send(t, n, ""), send(t, n, registrationHead), send(t, &harness.Node{URL: secure.address()}, "\x16\x03")}
	go func() { // A trickle must not extend the time.
		for ; t.Context().Err() == nil; time.Sleep(3 * time.Second) {
			_, _ = io.WriteString(body, " ")
		}
	}()
	want(t, n.API().Get("apps"), http.StatusOK)
	wantOn(t, body, http.StatusRequestTimeout)
	for i, conn := range stalled {
		if _, err := io.ReadAll(conn); err != nil {
			t.Errorf("connection %d: %v", i, err)
		}
	}
}
