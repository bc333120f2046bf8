package springconfig

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
)

var update = flag.Bool("update", false, "rewrite the expected files")

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func output(t testing.TB, r *Result) string {
	t.Helper()
	text, err := r.YAML()
	check(t, err)
	return string(text)
}

// convertText converts files given as "== name" lines, each followed by its content. The first is the one named, and is
// application.yml if it has no such line.
func convertText(t testing.TB, files, environ string, profiles ...string) (*Result, error) {
	t.Helper()
	if !strings.HasPrefix(files, "== ") {
		files = "== application.yml\n" + cmp.Or(files, "spring.application.name: registry")
	}
	dir := t.TempDir()
	options := Options{Profiles: profiles, Environ: strings.Fields(environ), UsersFile: "users.yml"}
	for file := range strings.SplitSeq(files[3:], "\n== ") {
		name, content, _ := strings.Cut(file, "\n")
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
		if options.Files == nil {
			options.Files = []string{filepath.Join(dir, name)}
		}
	}
	return Convert(options)
}

func setting(r *Result, flag string) string {
	for _, s := range r.Settings {
		if s.Flag == flag {
			return fmt.Sprint(s.Value)
		}
	}
	return ""
}

func TestSamples(t *testing.T) {
	for _, path := range []string{"lone/application.yml", "peers/application.yml", "production/application.properties"} {
		result, err := Convert(Options{Files: []string{"testdata/" + path}, UsersFile: "users.yml"})
		check(t, err)
		got, expected := output(t, result), filepath.Join("testdata", filepath.Dir(path), "expected.yml")
		if *update {
			check(t, os.WriteFile(expected, []byte(got), 0o644))
		}
		want, err := os.ReadFile(expected)
		check(t, err)
		if got != string(want) {
			t.Errorf("%s gave\n%s\nwant\n%s", path, got, want)
		}

		// The same file as Windows saves it.
		text, err := os.ReadFile("testdata/" + path)
		check(t, err)
		plain, err := parse(path, text)
		check(t, err)
		windows := strings.ReplaceAll(string(text), "\n", "\r\n")
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
		check(t, err)
		for _, variant := range []string{windows, "\ufeff" + windows, wide} {
			if documents, err := parse(path, []byte(variant)); err != nil || !reflect.DeepEqual(documents, plain) {
				t.Errorf("%s as %.20q reads differently; error: %v", path, variant, err)
			}
		}
	}
}

func TestSettings(t *testing.T) {
	const (
		properties = "== application.properties\n"
		zone       = "eureka.client.service-url.defaultZone: "
		limiter    = "eureka.server.rate-limiter-enabled: true\n"
		staged     = "server.port: 1\n---\nspring.config.activate.on-profile: %s\nserver.port: 2\n---\nspring.profiles: [a, b]\n"
	)
	for _, c := range []struct{ rule, files, environ, profiles, flag, want string }{
		{"Spring's default address", "", "", "", "http", "0.0.0.0:8080"},
		{"an IPv6 address", "server: {address: '::1', port: 1}", "", "", "http", "[::1]:1"},
		{"self-preservation is on by default", "", "", "", "self-preservation", "true"},
		{"camel case", "eureka.server.enableSelfPreservation: No", "", "", "self-preservation", "false"},
		{"underscores", properties + "eureka.server.ENABLE_SELF_PRESERVATION : FALSE ", "", "", "self-preservation", "false"},
		{"a pasted space", "server\u00a0:\n  port : 1", "", "", "http", "0.0.0.0:1"},
		{"Spring Boot 1's context path", "server.contextPath: /a/", "", "", "base-path", "/a"},
		{"the root is no base path", "server.servlet.context-path: /", "", "", "base-path", ""},
		{"a variable overrides a key", "server.port: 1", "SERVER_PORT=2", "", "http", "0.0.0.0:2"},
		{"a key's own keys beat merged ones", "a: &a {port: 1, address: h}\nserver: {port: 2, <<: *a}", "", "", "http", "h:2"},

		{"a default", "server.port: ${SERVER_PORT:1}", "", "", "http", "0.0.0.0:1"},
		{"a variable beats a default", "server.port: ${PORT:1}", "PORT=2", "", "http", "0.0.0.0:2"},
		{"nested defaults", "server.port: ${A:${my.port:1}}0", "MY_PORT=2", "", "http", "0.0.0.0:20"},
		{"a nested name", "p.eu: 3\nserver.port: ${p.${R:eu}}", "", "", "http", "0.0.0.0:3"},
		{"a variable's name is not a key's", "port: ${PORT:4}\nserver.port: ${port}", "", "", "http", "0.0.0.0:4"},
		{"a default with colons", zone + "${URL:http://b:1/eureka}", "", "", "bridge", "http://b:1/eureka/"},
		{"an escaped placeholder", `server.servlet.context-path: /\${a}`, "", "", "base-path", "/${a}"},

		{"an inactive document", fmt.Sprintf(staged, "c"), "", "", "http", "0.0.0.0:1"},
		{"the default profile", fmt.Sprintf(staged, "default"), "", "", "http", "0.0.0.0:2"},
		{"any of a list", fmt.Sprintf(staged, "[c, a]"), "", "a", "http", "0.0.0.0:2"},
		{"an expression that holds", fmt.Sprintf(staged, "a & (c | !b)"), "", "a", "http", "0.0.0.0:2"},
		{"an expression that fails", fmt.Sprintf(staged, "a & (c | !b)"), "", "a,b", "http", "0.0.0.0:1"},
		{"profiles from the environment", fmt.Sprintf(staged, "c"), "SPRING_PROFILES_ACTIVE=c", "", "http", "0.0.0.0:2"},
		{"the flag replaces them", fmt.Sprintf(staged, "c"), "SPRING_PROFILES_ACTIVE=c", "a", "http", "0.0.0.0:1"},
		{"a profile includes another", fmt.Sprintf(staged, "c") + "spring.profiles.include: c", "", "a", "http", "0.0.0.0:2"},
		{"a cloud platform", "server.port: 1\n---\nspring.config.activate.on-cloud-platform: kubernetes\nserver.port: 2",
			"SPRING_MAIN_CLOUDPLATFORM=kubernetes", "", "http", "0.0.0.0:2"},
		{"the last profile's file wins", "\n== application-a.yml\nserver.port: 2\n== application-b.properties\nserver.port=3",
			"", "b,a", "http", "0.0.0.0:2"},
		{"a profile's file beats its document", fmt.Sprintf(staged, "a") + "\n== application-a.yaml\nserver.port: 3", "", "a", "http", "0.0.0.0:3"},

		{"a server is not its own peer", zone + "http://localhost:8080/eureka/", "", "", "bridge", ""},
		{"nor by its full name", "eureka.instance.hostname: A.example.\n" + zone + "http://a.example:8080/e", "", "", "bridge", ""},
		{"nor by an alias", "eureka.client.register-with-eureka: false\n" + zone + "http://registry:8080/eureka/", "", "", "bridge", ""},
		{"a peer on the same host", zone + "http://localhost:8080/e,http://localhost:2/e", "", "", "bridge", "http://localhost:2/e/"},
		{"peers from a variable", "", "EUREKA_CLIENT_SERVICEURL_DEFAULTZONE=http://u:p@b/e/", "", "bridge", "http://b/e/"},
		{"a region's applications", "eureka.server: {remoteRegionUrlsWithName: {us-2: 'http://b/e', eu: 'http://a/e'}, remoteRegionAppWhitelist: {eu: [A, B], global: C}}", "", "", "remote-region-apps", "[eu=A,B us-2=C]"},
		{"no fallback", "eureka.server: {remoteRegionUrlsWithName.eu: 'http://a/e', disableTransparentFallbackToOtherRegion: true}", "", "", "remote-region-fallback", "false"},
		{"regions", "eureka.server.remoteRegionUrlsWithName: {us-2: 'http://b/e', eu: 'http://a/e'}", "", "", "remote-region", "[eu=http://a/e/ us-2=http://b/e/]"},

		{"the limiter is off by default", "eureka.server.rate-limiter-registry-fetch-average-rate: 5", "", "", "fetch-rate", ""},
		{"Eureka's default rate", limiter, "", "", "fetch-rate", "500"},
		{"no burst is no limit", limiter + "eureka.server.rate-limiter-burst-size: 0", "", "", "fetch-rate", ""},
		{"a list replaces a list", limiter + "eureka.server.rate-limiter-privileged-clients: [a, b]\n---\n" +
			"eureka.server.rateLimiterPrivilegedClients: [c]", "", "", "privileged-client", "[c]"},

		{"PEM files", "server.ssl: {certificate: 'file:/c.pem', certificate-private-key: k.pem}", "", "", "tls-cert-file", "/c.pem"},
		{"TLS turned off", "server.ssl: {enabled: false, certificate: c.pem}", "", "", "tls-cert-file", ""},
		{"a key store never means plain HTTP", "server.ssl.key-store: a.jks", "", "", "tls-key-file", keyFile},
		{"a bundle", "server.ssl: {bundle: web, client-auth: NEED}\nspring.ssl.bundle.pem.web.truststore.certificate: ca.pem",
			"", "", "tls-client-ca-file", "ca.pem"},
		{"required client certificates stay required", "server.ssl: {key-store: a, client-auth: need}", "", "", "tls-client-ca-file", caFile},
	} {
		t.Run(c.rule, func(t *testing.T) {
			result, err := convertText(t, c.files, c.environ, splitList(c.profiles)...)
			check(t, err)
			if got := setting(result, c.flag); got != c.want {
				t.Errorf("%s is %q, want %q in\n%s", c.flag, got, c.want, output(t, result))
			}
		})
	}
}

func TestPasswords(t *testing.T) {
	hash := "$2a$10$" + strings.Repeat("a", 53)
	for _, c := range []struct {
		text, environ string
		want          User
	}{
		{"0123", "", User{Password: "0123"}},
		{"{noop}{x}", "", User{Password: "{x}"}},
		{"{bcrypt}" + hash, "", User{PasswordBcrypt: hash}},
		{"${P:fallback}", "", User{Password: "fallback"}},
		{"${P:fallback}", "P=x", User{PasswordEnv: "P"}},
		{"{noop}${my.password}", "", User{PasswordEnv: "MY_PASSWORD"}},
		{"a", "SPRING_SECURITY_USER_PASSWORD=x", User{PasswordEnv: "SPRING_SECURITY_USER_PASSWORD"}},
		{"a${P}", "P=x", User{PasswordEnv: passwordVariable}},
		{"${P}", "P={bcrypt}" + hash, User{PasswordEnv: passwordVariable}},
		{"{cipher}abc", "", User{PasswordEnv: passwordVariable}},
		{"ENC(abc)", "", User{PasswordEnv: passwordVariable}},
		{"", "", User{PasswordEnv: passwordVariable}},
	} {
		result, err := convertText(t, "== a.properties\nspring.security.user.password="+c.text, c.environ)
		check(t, err)
		c.want.Name, c.want.Role = "user", "operate"
		if !reflect.DeepEqual(result.Users, []User{c.want}) {
			t.Errorf("%q with %q gave %+v, want %+v", c.text, c.environ, result.Users, c.want)
		}
	}
}

func TestSecretsStayInTheEnvironment(t *testing.T) {
	for _, secret := range []string{"hush", "hush,hush", "hush@hush", "1/hush#hush", "${hush}", "%hush"} {
		for _, c := range [][2]string{
			{"spring.security.user.password: ${S}", "S=%s"},
			{"spring.security.user.password: x${S}", "S=%s"},
			{"", "SPRING_SECURITY_USER_PASSWORD=%s"},
			{"eureka.client.service-url.defaultZone: http://u:${S}@a/e,http://u:${S}@b/e", "S=%s"},
			{"eureka.client.service-url.defaultZone: ${S}", "S=http://u:%s@a/e"},
			{"eureka.server.remote-region-urls-with-name.eu: ${S}", "S=http://u:%s@a/e"},
			{"eureka.server.remote-region-urls-with-name.eu: http://a/e?token=${S}", "S=%s"},
			{"server.ssl: {key-store: a, key-store-password: '${S}'}", "S=%s"},
			{"server.ssl.certificate-private-key: ${S}", "S=base64:%s"},
			{"server.ssl.certificate-private-key: ${S}", "S=-----BEGIN%s"},
			{"server.port: ${S}", "S=%s"},
		} {
			result, err := convertText(t, c[0], fmt.Sprintf(c[1], secret))
			if all := fmt.Sprintf("%+v %v", result, err); strings.Contains(all, "hush") {
				t.Errorf("%q with %q leaks: %s", c, secret, all)
			}
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	aliases, placeholders := "a0: &a0 [x]\n", "server.port: ${a25}\na0: x\n"
	for i := range 25 {
		aliases += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i+1, i)
		placeholders += fmt.Sprintf("a%d: ${a%d}${a%[2]d}${a%[2]d}\n", i+1, i)
	}
	for _, c := range [][3]string{
		{"server.port: http", "", `server.port: want a whole number`},
		{"# nothing", "", "no key is set"},
		{"server.port: 0", "", "a fixed port"},
		{"server.port: ${PORT}", "", "${PORT} has no value"},
		{"eureka.server.enable-self-preservation: maybe", "", `want true or false, not "maybe"`},
		{"server.port: ${a}\na: ${server.port}", "", "in a circle"},
		{placeholders, "", "expand too far"},
		{aliases, "", "aliases repeat too much"},
		{"a: &a {b: *a}", "", "nest too deeply"},
		{"a: &a {<<: *a}", "", "other than itself"},
		{"a: 1\nb: 2\na: 3", "", `line 3: "a" is set twice`},
		{"server.port=1", "", "want keys and values"},
		{"a:\n\tb: 1", "", "line 2"},
		{"spring.profiles: a &", "", "not a profile expression"},
		{"spring.profiles: prod", "prd", `the profile "prd"`},
		{"", "../a", "not the name of a profile"},
		{"== a.json\n{}", "", "must end in .yml"},
		{strings.Repeat("#", maxFileSize+1), "", "larger than"},
	} {
		if _, err := convertText(t, c[0], "", splitList(c[1])...); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%.60q: got %v, want %q", c[0], err, c[2])
		}
	}
}

// FuzzConvert checks that no file breaks out of the comments: the output always holds exactly the settings.
func FuzzConvert(f *testing.F) {
	samples, err := filepath.Glob("testdata/*/application*")
	check(f, err)
	for _, path := range samples {
		text, err := os.ReadFile(path)
		check(f, err)
		f.Add(text, filepath.Ext(path) == ".yml")
	}
	f.Add([]byte(`"a\nhttp: b\u2028c: \e[0m": 1`), true)
	path := filepath.Join(f.TempDir(), "application")
	f.Fuzz(func(t *testing.T, text []byte, isYAML bool) {
		path := path + map[bool]string{true: ".yml", false: ".properties"}[isYAML]
		check(t, os.WriteFile(path, text, 0o600))
		result, err := Convert(Options{Files: []string{path}})
		if err != nil {
			return
		}
		var settings map[string]any
		out := output(t, result)
		if err := yaml.Unmarshal([]byte(out), &settings); err != nil || len(settings) != len(result.Settings) || strings.Contains(out, "\x1b") {
			t.Errorf("%v in %q", err, out)
		}
	})
}

func BenchmarkConvert(b *testing.B) {
	for _, keys := range []int{20, 20_000} {
		var text strings.Builder
		for i := range keys {
			fmt.Fprintf(&text, "eureka.server.key-%d: ${A:%[1]d}\n", i)
		}
		b.Run(fmt.Sprint(keys, " keys"), func(b *testing.B) {
			for b.Loop() {
				_, err := convertText(b, text.String(), "")
				check(b, err)
			}
		})
	}
}
