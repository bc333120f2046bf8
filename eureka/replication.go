package eureka

import "fmt"

// Eureka servers tell each other of their clients' calls in batches. A batch is always JSON.
const (
	// BatchPath is where a batch is posted, below a service URL.
	BatchPath = "peerreplication/batch/"
	// MaxBatchItems is the most that a batch or its reply may hold. Eureka sends up to 250.
	MaxBatchItems = 1000
	// ServerIdentity is the DiscoveryIdentity-Name with which one server calls another.
	ServerIdentity = "DefaultServer"
)

// Call is what a client asked of a server.
type Call string

// The calls that are replicated. A change of metadata travels as a CallRegister.
const (
	CallRegister       Call = "Register"
	CallHeartbeat      Call = "Heartbeat"
	CallCancel         Call = "Cancel"
	CallSetOverride    Call = "StatusUpdate"
	CallDeleteOverride Call = "DeleteStatusOverride"
)

// BatchItem is one call, with the instance as the sender then showed it. A cancel has only its key.
type BatchItem struct {
	Call      Call
	Key       Key
	Status    Status
	Override  Status
	LastDirty int64     // 0 for none
	Instance  *Instance // for CallRegister
}

// BatchResult answers one item.
type BatchResult struct {
	Status   int       // as in HTTP
	Instance *Instance // with 409, the receiver's newer copy
}

// AppendBatch appends the body of a batch.
func AppendBatch(b []byte, items []BatchItem) []byte {
	return appendBatchList(b, "replicationList", items, func(w *writer, item BatchItem) {
		w.text("appName", item.Key.App)
		w.text("id", item.Key.ID)
		if item.Call != CallCancel {
			w.number("lastDirtyTimestamp", item.LastDirty)
			if item.Override != Unknown {
				w.text("overriddenStatus", item.Override.String())
			}
			w.text("status", item.Status.String())
		}
		w.nested("instanceInfo", item.Instance)
		w.text("action", string(item.Call))
	})
}

// AppendBatchResults appends the reply to a batch.
func AppendBatchResults(b []byte, results []BatchResult) []byte {
	return appendBatchList(b, "responseList", results, func(w *writer, result BatchResult) {
		w.number("statusCode", int64(result.Status))
		w.nested("responseEntity", result.Instance)
	})
}

func appendBatchList[T any](b []byte, name string, items []T, write func(*writer, T)) []byte {
	w := writer{b: b, json: true}
	w.add(`{"`, name, `":[`)
	for i, item := range items {
		if i > 0 {
			w.b = append(w.b, ',')
		}
		w.b = append(w.b, '{')
		write(&w, item)
		w.endObject("")
	}
	return append(w.b, "]}"...)
}

func (w *writer) nested(name string, in *Instance) {
	if in != nil {
		w.object(name, "")
		w.fullInstance(in)
		w.end(name)
	}
}

// DecodeBatch reads the body of a batch. Like DecodeInstance, it checks only syntax and types.
func DecodeBatch(data []byte) ([]BatchItem, error) {
	return decodeBatchList(data, "replicationList", func(d *decoder, item *BatchItem, name string) error {
		switch name {
		case "action":
			return d.word((*string)(&item.Call))
		case "appname":
			err := d.word(&item.Key.App)
			item.Key.App = AppName(item.Key.App)
			return err
		case "id":
			return d.word(&item.Key.ID)
		case "status":
			return d.status(&item.Status)
		case "overriddenstatus":
			return d.status(&item.Override)
		case "lastdirtytimestamp":
			return number(d, &item.LastDirty)
		case "instanceinfo":
			return d.nested(&item.Instance)
		}
		return d.skip()
	})
}

// DecodeBatchResults reads the reply to a batch.
func DecodeBatchResults(data []byte) ([]BatchResult, error) {
	return decodeBatchList(data, "responseList", func(d *decoder, result *BatchResult, name string) error {
		switch name {
		case "statuscode":
			var status int32
			err := number(d, &status)
			result.Status = int(status)
			return err
		case "responseentity":
			return d.nested(&result.Instance)
		}
		return d.skip()
	})
}

func decodeBatchList[T any](data []byte, name string, field func(d *decoder, item *T, lower string) error) (items []T, err error) {
	err = JSON.decode(data, name, func(d *decoder) error {
		return d.items(func() error {
			if len(items) == MaxBatchItems {
				return fmt.Errorf("%s has more than %d items", name, MaxBatchItems)
			}
			items = append(items, *new(T))
			return d.named(func(lower []byte) error { return field(d, &items[len(items)-1], string(lower)) })
		})
	})
	return items, err
}

// nested reads an instance. A null, which has no application, gives nil.
func (d *decoder) nested(into **Instance) error {
	in := new(Instance)
	err := d.instance(in)
	if *into = nil; in.App != "" {
		*into = in
	}
	return err
}
