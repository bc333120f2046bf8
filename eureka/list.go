package eureka

import "strconv"

// A list is written in pieces, so that a server can keep them and reuse those that did not change:
//
//	list         = AppendListHead, {AppendJoin, AppendItem}, AppendListTail
//	application  = AppendAppHead,  {AppendJoin, AppendItem}, AppendAppTail

// AppendListHead starts an applications document.
func (f Format) AppendListHead(b []byte, version int64, hash string) []byte {
	b = append(b, f.pick(`{"applications":{"versions__delta":"`, "<applications><versions__delta>")...)
	b = strconv.AppendInt(b, version, 10)
	w := writer{b: append(b, f.pick(`",`, "</versions__delta>")...), json: f == JSON}
	w.text("apps__hashcode", hash)
	return append(w.b, f.pick(`"application":[`, "")...)
}

// AppendListTail ends an applications document. Empty says that it has no instances.
func (f Format) AppendListTail(b []byte, empty bool) []byte {
	if !empty {
		b = append(b, f.pick("]}", "</application>")...)
	}
	return append(b, f.pick("]}}", "</applications>")...)
}

// AppendAppHead starts the document of a single application.
func (f Format) AppendAppHead(b []byte) []byte { return append(b, f.pick(`{"application":`, "")...) }

// AppendAppTail ends the document of a single application, which has at least one instance.
func (f Format) AppendAppTail(b []byte) []byte { return append(b, f.pick("]}}", "</application>")...) }

// AppendJoin appends what stands before an instance of app, given the application of the instance before it,
// or "" for the first.
func (f Format) AppendJoin(b []byte, previous, app string) []byte {
	if previous == app {
		return append(b, f.pick(",", "")...)
	}
	if previous != "" {
		b = append(b, f.pick("]},", "</application>")...)
	}
	w := writer{b: append(b, f.pick("{", "<application>")...), json: f == JSON}
	w.text("name", app)
	return append(w.b, f.pick(`"instance":[`, "")...)
}

// AppendApplications appends a whole applications document. It leaves out applications without instances.
func (f Format) AppendApplications(b []byte, list *Applications, compact bool) []byte {
	b = f.AppendListHead(b, list.Version, list.Hash)
	previous := ""
	for _, app := range list.Apps {
		for i := range app.Instances {
			b = f.AppendItem(f.AppendJoin(b, previous, app.Name), &app.Instances[i], compact)
			previous = app.Name
		}
	}
	return f.AppendListTail(b, previous == "")
}
