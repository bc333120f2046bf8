package eureka_test

import (
	"encoding/json"
	"encoding/xml"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"example.com/eurekad/eureka"
)

const (
	cleanJSON = `{"instance":{"instanceId":"a-1","app":"ORDERS","hostName":"localhost","ipAddr":"127.0.0.1","status":"UP",
"port":{"$":8080,"@enabled":"true"},"dataCenterInfo":{"name":"MyOwn"},"metadata":{"city":"Zürich"}}}`
	cleanXML = `<instance><instanceId>a-1</instanceId><app>ORDERS</app><hostName>localhost</hostName><ipAddr>127.0.0.1</ipAddr>
<status>UP</status><port enabled="true">8080</port><dataCenterInfo><name>MyOwn</name></dataCenterInfo>
<metadata><city>Zürich</city></metadata></instance>`
)

var formats = []eureka.Format{eureka.JSON, eureka.XML}

func formatOf(body string) eureka.Format {
	if strings.Contains(body, "{") {
		return eureka.JSON
	}
	return eureka.XML
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func edit(body string, oldNew ...string) string { return strings.NewReplacer(oldNew...).Replace(body) }

func TestARegistrationAsPeopleWriteItReadsAsACleanOne(t *testing.T) {
	want := eureka.Instance{
		ID: "a-1", App: "ORDERS", HostName: "localhost", IPAddr: "127.0.0.1", Status: eureka.Up, CountryID: 1,
		Port: eureka.Port{Number: 8080, Enabled: true}, SecurePort: eureka.Port{Number: 7002},
		DataCenter: eureka.DataCenter{Name: eureka.MyOwn}, Lease: eureka.Lease{Duration: 90},
		Metadata: eureka.NewMetadata(map[string]string{"city": "Zürich"}),
	}
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	bodies := map[string]string{
		"bare port":       edit(cleanJSON, `{"$":8080,"@enabled":"true"}`, `"8080"`),
		"unknown fields":  edit(cleanJSON, `"status"`, `"x":[{"y":[1,null]}],"status"`),
		"escaped name":    edit(cleanJSON, `"app"`, `"\u0061pp"`),
		"latin-1":         must(charmap.ISO8859_1.NewEncoder().String(`<?xml version="1.0" encoding="ISO-8859-1"?>` + cleanXML)),
		"declared UTF-16": must(utf16.NewEncoder().String(`<?xml version="1.0" encoding="UTF-16"?>` + cleanXML)),
		"namespace":       edit(cleanXML, "<instance>", `<instance xmlns="http://example.com/eureka">`),
	}
	for name, clean := range map[string]string{"JSON ": cleanJSON, "XML ": cleanXML} {
		bodies[name+"clean"] = clean
		bodies[name+"byte-order mark"] = "\uFEFF" + clean
		bodies[name+"UTF-16"] = must(utf16.NewEncoder().String(clean))
		bodies[name+"line ends"] = "\r\n" + edit(clean, "\n", "\r\n") + "\r\n"
		bodies[name+"letter case"] = edit(clean, "hostName", "hostname", "UP", "up", "MyOwn", "myown", "ORDERS", "Orders", "true", "TRUE")
		bodies[name+"spaces"] = edit(clean, "UP", " UP ", "a-1", " a-1 ", "ORDERS", "ORDERS ", "8080", " 8080 ")
	}
	for name, body := range bodies {
		if got, err := formatOf(body).DecodeRegistration([]byte(body)); err != nil || got != want {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestABadRegistrationIsRefusedWithItsCause(t *testing.T) {
	deep := eureka.MaxDepth + 1
	for body, cause := range map[string]string{
		edit(cleanJSON, "8080", `"eighty"`):                                               `"port": "eighty" is not a whole number`,
		edit(cleanJSON, "8080", "70000"):                                                  "70000 is not a port number",
		edit(cleanJSON, `"status"`, `"countryId":3e99,"status"`):                          "countryId",
		edit(cleanXML, "8080", "4294967376"):                                              "out of range",
		edit(cleanJSON, `"true"`, `"maybe"`):                                              "want true or false",
		edit(cleanJSON, `"localhost"`, `""`):                                              "hostName is missing",
		edit(cleanJSON, "MyOwn", "Moon"):                                                  "want MyOwn, Netflix or Amazon",
		edit(cleanJSON, "Zürich", `\u0001`):                                               "U+0001",
		edit(cleanJSON, "Zürich", "\xff"):                                                 "invalid UTF-8",
		edit(cleanJSON, `"Zürich"`, `{}`):                                                 `"city": want a string`,
		edit(cleanJSON, "city", strings.Repeat("/", 200)):                                 "as an XML name",
		edit(cleanJSON, "Zürich", strings.Repeat("x", 1<<18)):                             "the limit is 262144",
		edit(cleanJSON, "a-1", strings.Repeat("x", 1025)):                                 "instanceId is 1025 bytes long",
		cleanJSON + cleanJSON:                                                             "more after the end",
		cleanXML + cleanXML:                                                               "one <instance>",
		`{"app":"A"}`:                                                                     `one "instance" field`,
		edit(cleanJSON, `"status"`, `"leaseInfo":{"durationInSecs":2147483647},"status"`): "the limit is 31536000",
		edit(cleanJSON, `"status"`, `"x":`+strings.Repeat("[", deep)+strings.Repeat("]", deep)+`,"status"`): "levels deep",
		edit(cleanXML, "<status>", strings.Repeat("<x>", deep)+strings.Repeat("</x>", deep)+"<status>"):     "levels deep",
	} {
		if _, err := formatOf(body).DecodeRegistration([]byte(body)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.200s: got %v, want an error with %q", body, err, cause)
		}
	}
}

func TestMetadataMergeKeepsTheNewerValueAndTheOrder(t *testing.T) {
	got := eureka.NewMetadata(map[string]string{"b": "old", "c": ""}).Merge(eureka.NewMetadata(map[string]string{"a": "1", "b": "new"}))
	if want := eureka.NewMetadata(map[string]string{"a": "1", "b": "new", "c": ""}); got != want || got.Len() != 3 {
		t.Errorf("got %v, want %v", got.Map(), want.Map())
	}
}

// FuzzRegistration checks that whatever is accepted leaves every list well-formed, and reads back the same.
func FuzzRegistration(f *testing.F) {
	f.Add([]byte(cleanXML))
	f.Add([]byte(edit(cleanJSON, "MyOwn", "Amazon")))
	f.Add([]byte(edit(cleanJSON, `"city"`, `"a:b":"<&\r>","_.0041":"","😀 $":"x","1st":null,"名™"`)))
	f.Fuzz(func(t *testing.T, body []byte) {
		in, err := formatOf(string(body)).DecodeRegistration(body)
		if err != nil {
			return
		}
		list := eureka.Applications{Version: 7, Hash: "UP_2_", Apps: []eureka.Application{{Name: in.App, Instances: []eureka.Instance{in, in}}}}
		if in.Lease.RenewalInterval == 0 {
			in.Lease.RenewalInterval = eureka.DefaultRenewalInterval
		}
		for _, format := range formats {
			data := format.AppendApplications(nil, &list, false)
			if !json.Valid(data) && xml.Unmarshal(data, new(struct{})) != nil {
				t.Fatalf("malformed list: %s", data)
			}
			back, err := format.DecodeApplications(data)
			if err != nil || back.Version != 7 || back.Hash != "UP_2_" || back.Apps[0].Instances[1] != in {
				t.Fatalf("%s\nread back as %+v, %v\nwant %+v", data, back, err, in)
			}
		}
	})
}

// FuzzList checks that no reply from a server can crash a client, and that what was read can be written again.
func FuzzList(f *testing.F) {
	f.Add([]byte(`{"applications":{"versions__delta":1,"application":{"name":"a","instance":[{"app":"a"}]}}}`))
	f.Add([]byte("<applications><application><name>A</name>" + cleanXML + "</application></applications>"))
	f.Fuzz(func(t *testing.T, body []byte) {
		list, err := formatOf(string(body)).DecodeApplications(body)
		if err != nil {
			return
		}
		for _, app := range list.Apps {
			if app.Name == "" {
				return
			}
		}
		if data := eureka.JSON.AppendApplications(nil, &list, true); !json.Valid(data) {
			t.Fatalf("malformed list: %s", data)
		}
	})
}

func BenchmarkDecodeRegistration(b *testing.B) {
	in := must(eureka.JSON.DecodeRegistration([]byte(cleanJSON)))
	for _, format := range formats {
		body := format.AppendInstance(nil, &in)
		b.Run(format.MediaType(), func(b *testing.B) {
			for b.Loop() {
				must(format.DecodeRegistration(body))
			}
		})
	}
}
