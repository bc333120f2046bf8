package springconfig

import (
	"cmp"
	"regexp"
	"strings"
)

// passwordVariable is where the user is asked to put a password that cannot be carried over.
const passwordVariable = "EUREKA_USER_PASSWORD"

// User is an entry of eurekad's users file.
type User struct {
	Name           string `yaml:"name"`
	Password       string `yaml:"password,omitempty"`
	PasswordEnv    string `yaml:"password-env,omitempty"`
	PasswordBcrypt string `yaml:"password-bcrypt,omitempty"`
	Role           string `yaml:"role"`
}

// user carries over Spring Security's one user. The keys without "spring." are Spring Boot 1's.
func (c *converter) user(usersFile string) {
	name := c.text("spring.security.user.name", "security.user.name")
	password := c.first("spring.security.user.password", "security.user.password")
	if name == "" && password == nil {
		c.todo("No user is set, so the API is open to all who reach it. If Eureka's users are in Java code, write a users-file.")
		return
	}
	user := c.password(c.take(password))
	user.Name, user.Role = cmp.Or(name, "user"), "operate"
	c.Users = []User{user}
	c.set("users-file", usersFile)
}

var (
	// encoded matches what is not the password itself: Spring Security's {id}, and Jasypt's ENC(...).
	encoded      = regexp.MustCompile(`^\{.+}|^ENC\(.*\)$`)
	bcrypt       = regexp.MustCompile(`^(?:\{bcrypt})?(\$2[aby]?\$\d\d\$[./A-Za-z0-9]{53})$`)
	variableName = strings.NewReplacer(".", "_", "-", "_")
)

// password returns a user with only a password. One from the environment stays there.
func (c *converter) password(v value) (user User) {
	text, plain := strings.CutPrefix(v.text, "{noop}")
	hash := bcrypt.FindStringSubmatch(v.text)
	plain = text != "" && (plain || hash == nil && !encoded.MatchString(text))
	literal := len(v.variables)+len(v.missing) == 0
	switch {
	case literal && plain:
		return User{Password: text}
	case literal && hash != nil:
		return User{PasswordBcrypt: hash[1]}
	case plain && len(v.variables) == 1 && text == v.variables[0].text:
		user.PasswordEnv = v.variables[0].key
	case plain && len(v.missing) == 1 && text == "${"+v.missing[0]+"}" && len(v.variables) == 0:
		if user.PasswordEnv = v.missing[0]; strings.ContainsAny(user.PasswordEnv, ".-") {
			user.PasswordEnv = strings.ToUpper(variableName.Replace(user.PasswordEnv))
		}
	default:
		user.PasswordEnv = passwordVariable
	}
	c.todo("Start eurekad with the user's password, as clients send it, in the variable %s.", user.PasswordEnv)
	return user
}
