package operate

import (
	"io/fs"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

func diskUse(dir string) (bytes int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil { // A snapshot was deleted meanwhile.
			return nil
		}
		if info, err := entry.Info(); err == nil {
			bytes += info.Size()
		}
		return nil
	})
	return bytes
}

// The log keeps 2,048 entries (48 MiB of these), 16 MiB more, and a second's writes. Bolt grows by 16 MiB at a time.
func TestDiskUseIsBoundedUnderChurn(t *testing.T) {
	t.Parallel()
	const writes, size, bound = 8000, 23 << 10, 144 << 20
	s := start(t, 1)
	n, in := s.Nodes[0], harness.Instance("churn", "i0")
	in.Metadata = eureka.NewMetadata(map[string]string{"filler": strings.Repeat("x", size)})
	pace := time.Tick(time.Millisecond)
	for range writes {
		<-pace
		s.write(http.StatusNoContent, func() harness.Reply { return n.API().Register(in) })
	}
	s.write(http.StatusOK, func() harness.Reply { return n.API().Cancel(in.Key()) })
	used := diskUse(n.DataDir)
	if t.Logf("%d MiB written, %d MiB on disk", writes*size>>20, used>>20); used > bound {
		t.Errorf("the bound is %d MiB", bound>>20)
	}
	n.Kill()
	s.check(s.Start())
	if snapshots, _ := filepath.Glob(filepath.Join(n.DataDir, "snapshots", "*")); len(snapshots) == 0 || len(snapshots) > 3 {
		t.Errorf("the snapshots are %v, want two, or three at the moment of a kill", snapshots)
	}
	s.holdAll(n)
}
