package eureka

import (
	"fmt"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxDepth is how deeply a document may nest. Eureka's own documents need seven levels.
const MaxDepth = 32

var errTooDeep = fmt.Errorf("nested more than %d levels deep", MaxDepth)

// reader walks a document of either format, so that the meaning of each field is written down once.
// It always stands before one value, and each method but key consumes that value.
type reader interface {
	// document is fields for the top level, after which nothing may follow.
	document(each func(name []byte) error) error
	// fields calls each before the value of every field. The name is valid until that value is read.
	fields(each func(name []byte) error) error
	// items calls each before every item of a list. Anything but a list is its own only item.
	items(each func() error) error
	// text reads a plain value, which is not present if it is null.
	text() (text string, present bool, err error)
	// port reads a port's number and its enabled flag, either of which may be "".
	port() (number, enabled string, err error)
	// key turns a field's name into a metadata key.
	key(name []byte) string
	skip() error
}

func (f Format) newReader(data []byte) (reader, error) {
	if len(data) > 0 && data[0] >= 0x80 {
		var err error
		if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
			return nil, err
		}
	}
	if f == JSON {
		return newJSONReader(data), nil
	}
	return newXMLReader(data), nil
}
