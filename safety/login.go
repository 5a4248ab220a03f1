package safety

import (
	"encoding/base64"
	"maps"
	"slices"
	"strings"
)

// Login is the user and password in an Authorization secret of the form "Basic …". They answer a Basic or Digest challenge.
type Login struct {
	Secret         string // its name
	User, Password string
}

// LoginFor returns the login for a URL's origin. Of several, it is the first by name.
func (p *Policy) LoginFor(url string) (Login, bool) {
	for _, name := range slices.Sorted(maps.Keys(p.secrets)) {
		s := p.secrets[name]
		if login, ok := s.login(); ok && s.loadErr == nil && slices.Contains(s.Origins, OriginOf(url)) {
			return login, true
		}
	}
	return Login{}, false
}

// LoginOrigins lists the origins that have a login, sorted.
func (p *Policy) LoginOrigins() (origins []string) {
	for _, s := range p.secrets {
		if _, ok := s.login(); ok {
			origins = append(origins, s.Origins...)
		}
	}
	slices.Sort(origins)
	return slices.Compact(origins)
}

func (s *secret) login() (Login, bool) {
	scheme, token, _ := strings.Cut(s.value, " ")
	if !strings.EqualFold(s.Header, "Authorization") || !strings.EqualFold(scheme, "Basic") {
		return Login{}, false
	}
	decoded, err := base64.StdEncoding.DecodeString(strings.TrimSpace(token))
	user, password, ok := strings.Cut(string(decoded), ":")
	return Login{Secret: s.Name, User: user, Password: password}, ok && err == nil
}
