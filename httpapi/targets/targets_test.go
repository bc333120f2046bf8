package targets

import (
	"fmt"
	"io"
	"testing"

	"example.com/eurekad/eureka"
	"example.com/eurekad/fsm"
)

func BenchmarkWrite(b *testing.B) {
	metadata := eureka.NewMetadata(map[string]string{"zone": "eu-west-1a", "management.port": "8081", "version": "2.14.1"})
	for _, size := range []int{100, 100_000} {
		roster := fsm.NewRoster(fsm.ByKey)
		for i := range size {
			roster.Put(&fsm.Record{Instance: eureka.Instance{App: "ORDERS", ID: fmt.Sprint(i), HostName: "localhost", IPAddr: "127.0.0.1", Metadata: metadata}})
		}
		b.Run(fmt.Sprint("instances=", size), func(b *testing.B) {
			for b.Loop() {
				if err := write(io.Discard, roster.Pages(), func(*fsm.Record) bool { return true }); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
