package httpapi

// Vital returns the route as one that is never shed. It is for probes and monitors, which matter most in an overload.
func (r Route) Vital() Route {
	r.priority = unlimited
	return r
}
