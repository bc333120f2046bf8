package server

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"testing"

	"example.com/eurekad/eureka"
)

func goldenBackup(t testing.TB) []byte {
	data, err := os.ReadFile("../test/operate/testdata/format1/registry.backup")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestEveryCutAndChangedByteOfABackupIsRefused(t *testing.T) {
	const gzipHeader = 10 // Its time and system say nothing of the content.
	good := goldenBackup(t)
	for at := range good {
		if _, err := ReadBackup(bytes.NewReader(good[:at])); !errors.Is(err, ErrInvalid) {
			t.Errorf("cut to %d bytes: %v", at, err)
		}
		changed := bytes.Clone(good)
		changed[at] ^= 0xff
		if _, err := ReadBackup(bytes.NewReader(changed)); at >= gzipHeader && !errors.Is(err, ErrInvalid) {
			t.Errorf("byte %d changed: %v", at, err)
		}
	}
}

// The content is fuzzed before it is compressed, or the checksum would stop nearly every input.
func FuzzBackup(f *testing.F) {
	z, _ := gzip.NewReader(bytes.NewReader(goldenBackup(f)))
	content, _ := io.ReadAll(z)
	f.Add(content)
	f.Add([]byte(backupMark))
	f.Fuzz(func(t *testing.T, content []byte) {
		var file bytes.Buffer
		z, _ := gzip.NewWriterLevel(&file, gzip.HuffmanOnly)
		_, _ = z.Write(content)
		z.Close()
		state, err := ReadBackup(&file)
		if err != nil {
			if !errors.Is(err, ErrInvalid) {
				t.Fatal(err)
			}
			return
		}
		for record := range state.Full().Pages.All() {
			for _, format := range []eureka.Format{eureka.JSON, eureka.XML} {
				if _, err := format.DecodeInstance(format.AppendInstance(nil, &record.Instance)); err != nil {
					t.Fatalf("%q would make a list unreadable: %v", record.Key(), err)
				}
			}
		}
	})
}
