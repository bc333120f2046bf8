package eureka_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"example.com/eurekad/eureka"
)

func TestABatchPastItsLimitIsRefused(t *testing.T) {
	body := `{"replicationList":[` + strings.Repeat("{},", eureka.MaxBatchItems) + "{}]}"
	if _, err := eureka.DecodeBatch([]byte(body)); err == nil || !strings.Contains(err.Error(), "more than 1000 items") {
		t.Errorf("got %v", err)
	}
}

// Whatever can be read is written as JSON that reads, and writes, the same again.
func FuzzBatch(f *testing.F) {
	info := strings.TrimSuffix(strings.TrimPrefix(string(eureka.JSON.AppendInstance(nil, &eureka.Instance{App: "A", ID: "1"})), `{"instance":`), "}")
	f.Add([]byte(`{"replicationList":[{"appName":"a","id":"1","action":"Register","lastDirtyTimestamp":7,"instanceInfo":` + info + `},{"instanceInfo":null}]}`))
	f.Add([]byte(`{"responseList":[{"statusCode":409,"responseEntity":` + info + `},{"statusCode":200}]}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		staysTheSame(t, body, eureka.DecodeBatch, eureka.AppendBatch)
		staysTheSame(t, body, eureka.DecodeBatchResults, eureka.AppendBatchResults)
	})
}

func staysTheSame[T any](t *testing.T, body []byte, decode func([]byte) ([]T, error), encode func([]byte, []T) []byte) {
	items, err := decode(body)
	if err != nil {
		return
	}
	written := encode(nil, items)
	once, err := decode(written)
	if err != nil || !json.Valid(written) || len(once) != len(items) {
		t.Fatalf("%s read back as %v, %v", written, once, err)
	}
	if twice, err := decode(encode(nil, once)); err != nil || !reflect.DeepEqual(once, twice) {
		t.Fatalf("%+v became %+v, %v", once, twice, err)
	}
}
