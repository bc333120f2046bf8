// Package access decides who may make a request: users and their roles, proof of the cluster key, and certificates.
package access

import (
	"errors"
	"fmt"
	"net/http"
	"slices"

	"example.com/eurekad/eureka"
)

var (
	// ErrUnauthenticated means that the request has no credentials, or wrong ones.
	ErrUnauthenticated = errors.New("unauthenticated")
	// ErrForbidden means that the credentials do not allow the request.
	ErrForbidden = errors.New("forbidden")
)

// Role is what a user may do. Each includes those before it.
type Role uint8

// The roles.
const (
	Read     Role = iota + 1 // read the registry and the cluster's state
	Register                 // register, renew, cancel, override and set metadata
	Operate                  // administer the cluster

	// Public marks what anybody may call. It is not the zero value, so that no route is public by oversight.
	Public Role = 0xff
)

var roleNames = []string{Read: "read", Register: "register", Operate: "operate"}

// String returns the role's name in a users file, or "".
func (r Role) String() string {
	if r > Operate {
		return ""
	}
	return roleNames[r]
}

// User is a caller whose credentials have been checked.
type User struct {
	Name string // "" if no users are configured
	Role Role
	Apps []string // if not empty, the only applications that it may write
}

// MayWrite reports whether the user may change the instances of an application.
func (u *User) MayWrite(app string) bool {
	return u.Role >= Register && (len(u.Apps) == 0 || slices.Contains(u.Apps, app))
}

// CheckVIPs returns an error unless the user may write an application of each of an instance's VIP names.
// Spring finds a service by its VIP, so a user who could claim any would take any application's traffic.
func (u *User) CheckVIPs(in *eureka.Instance) error {
	if len(u.Apps) == 0 {
		return nil
	}
	for vip := range eureka.VIPs(in.VIPAddress + "," + in.SecureVIPAddress) {
		if !u.MayWrite(eureka.AppName(vip)) {
			return fmt.Errorf("%w: %q may not use the VIP address %.100q, which is not among its apps", ErrForbidden, u.Name, vip)
		}
	}
	return nil
}

var (
	nobody    = &User{}
	anybody   = &User{Role: Register}
	keyHolder = &User{Name: "(cluster key)", Role: Operate}
)

// Guard admits requests.
type Guard struct {
	Users            Users // with none, all but administration is open, as Eureka's clients expect
	Hosts            Hosts // counts only where there are no users
	Proofs           *Proofs
	NeedsCertificate bool
}

// Admit returns the caller, if it has the role. For Register, app is what it wants to write, and "" is every application.
func (g *Guard) Admit(r *http.Request, role Role, app string) (*User, error) {
	if role == Public {
		return nobody, nil
	}
	// The handshake lets a client without one through, so that probes work.
	if g.NeedsCertificate && (r.TLS == nil || len(r.TLS.VerifiedChains) == 0) {
		return nil, fmt.Errorf("%w: a client certificate is required", ErrForbidden)
	}
	user, err := g.identify(r)
	switch {
	case err != nil:
		return nil, err
	case user == anybody && role == Operate:
		return nil, fmt.Errorf("%w: administration needs the cluster key, or a user with the operate role", ErrUnauthenticated)
	case user.Role < role || role == 0:
		return nil, fmt.Errorf("%w: this needs the %s role, and %q has the %s role", ErrForbidden, role, user.Name, user.Role)
	case role == Register && !user.MayWrite(app):
		return nil, fmt.Errorf("%w: %q may not write the application %.100q", ErrForbidden, user.Name, app)
	}
	return user, nil
}

func (g *Guard) identify(r *http.Request) (*User, error) {
	if len(r.Header[ProofHeader]) > 0 {
		return keyHolder, g.Proofs.check(r)
	}
	if len(g.Users) == 0 {
		return anybody, g.Hosts.check(r)
	}
	name, password, sent := r.BasicAuth()
	if !sent {
		return nil, fmt.Errorf("%w: a user name and password are required", ErrUnauthenticated)
	}
	if account := g.Users[fromBasicAuth(name)]; account != nil {
		if right, err := account.password.accepts(fromBasicAuth(password)); right || err != nil {
			return &account.User, err
		}
	}
	return nil, fmt.Errorf("%w: wrong user name or password", ErrUnauthenticated)
}
