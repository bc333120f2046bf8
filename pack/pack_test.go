package pack_test

import (
	"bytes"
	"errors"
	"reflect"
	"testing"

	"example.com/eurekad/pack"
)

type sample struct {
	small  uint8
	signed int32
	flag   bool
	a, b   string
	blobs  [][]byte
}

func (s *sample) layout(c *pack.Codec) {
	c.Version()
	pack.Int(c, &s.small)
	pack.Int(c, &s.signed)
	c.Bool(&s.flag)
	c.Strings(&s.a, &s.b)
	pack.Slice(c, &s.blobs, c.Bytes)
}

var example = sample{200, -7, true, "", "Zürich", [][]byte{{}, {1, 2}}}

func TestFramesReadBackAsWritten(t *testing.T) {
	var stream bytes.Buffer
	w := pack.NewFrameWriter(&stream)
	if err := errors.Join(w.Write(example.layout), w.Write(example.layout)); err != nil {
		t.Fatal(err)
	}
	r := pack.NewFrameReader(&stream)
	for range 2 {
		var got sample
		if err := r.Read(got.layout); err != nil || !reflect.DeepEqual(got, example) {
			t.Fatalf("got %+v, %v", got, err)
		}
	}
}

func TestDataThatIsCutShortOrTooLongIsDamaged(t *testing.T) {
	data := pack.Append(nil, example.layout)
	for size := range len(data) {
		if err := pack.Read(data[:size], new(sample).layout); !errors.Is(err, pack.ErrDamaged) {
			t.Errorf("the first %d bytes: got %v", size, err)
		}
	}
	if err := pack.Read(append(data, 0), new(sample).layout); !errors.Is(err, pack.ErrDamaged) {
		t.Errorf("one byte more: got %v", err)
	}
}

func TestANewerFormatIsToldFromDamage(t *testing.T) {
	if err := pack.Read([]byte{pack.Format + 1, 0xff}, new(sample).layout); !errors.Is(err, pack.ErrNewerFormat) {
		t.Errorf("got %v", err)
	}
}

// FuzzRead checks that what can be read is written so that it reads the same.
func FuzzRead(f *testing.F) {
	f.Add(pack.Append(nil, example.layout))
	f.Fuzz(func(t *testing.T, data []byte) {
		var first, second sample
		if pack.Read(data, first.layout) != nil {
			return
		}
		if err := pack.Read(pack.Append(nil, first.layout), second.layout); err != nil || !reflect.DeepEqual(first, second) {
			t.Fatalf("%+v became %+v, %v", first, second, err)
		}
	})
}
