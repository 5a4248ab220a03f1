package safety

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"glovebox/internal/base/clip"
	"glovebox/internal/base/lazy"
	"glovebox/runtime/fault"
	"glovebox/safety/redact"
)

const (
	minSecretBytes = redact.MinValueBytes
	maxSecretBytes = 16 << 10
)

var secretName = lazy.Regexp(`^[\w.-]+$`)

// Secret says where a value comes from and where it may go. It has one of
// Env, File and Keyring.
type Secret struct {
	Name    string   `json:"name" jsonschema:"What the agent calls it: letters, digits, _, - and dots."`
	Env     string   `json:"env,omitempty" jsonschema:"The environment variable that holds the value."`
	File    string   `json:"file,omitempty" jsonschema:"The file that holds the value. Its last line break does not count."`
	Keyring string   `json:"keyring,omitempty" jsonschema:"SERVICE/ACCOUNT of an entry in the macOS Keychain, Windows Credential Manager or Secret Service."`
	Type    string   `json:"type,omitempty" jsonschema:"password (the default), or totp: the value is a base32 seed or an otpauth URL, and the current code is filled."`
	Header  string   `json:"header,omitempty" jsonschema:"Makes this a header secret: fetch sends the whole value, with any Bearer, in this header. It is never filled. With Authorization and a Basic value, Chrome also answers a Basic or Digest challenge from it."`
	Origins []string `json:"origins" jsonschema:"The exact origins that get the value, like https://www.example.com, with no wildcard or path."`
}

// secret is a loaded Secret. A missing value is reported only when it is
// wanted, so that the rest of a profile works without it.
type secret struct {
	Secret
	value   string
	loadErr error
}

// FieldSecret returns what to type into a protected field of a frame on
// origin. The caller checks the field and the session's [Taint].
func (p *Policy) FieldSecret(name, origin string) (string, error) {
	s, err := p.secretFor(name, origin, false)
	if err != nil {
		return "", err
	}
	if s.Type != "totp" {
		return s.value, nil
	}
	code, err := totpCode(s.value, time.Now())
	if err != nil {
		return "", s.unusableError(err)
	}
	p.redactor.AddOneTimeCode(name, code)
	return code, nil
}

// HeaderSecret returns the header to add to a request for url. Ask again at each redirect.
func (p *Policy) HeaderSecret(name, url string) (header, value string, err error) {
	s, err := p.secretFor(name, url, true)
	if err != nil {
		return "", "", err
	}
	return http.CanonicalHeaderKey(s.Header), s.value, nil
}

func (p *Policy) secretFor(name, url string, asHeader bool) (*secret, error) {
	s := p.secrets[name]
	origin := OriginOf(url)
	switch {
	case len(p.secrets) == 0:
		return nil, fault.New(fault.NotFound, "the profile has no secret %q, nor any other", clip.Marked(name, 80)).
			Try("The operator can add {name: %s, env: VARIABLE, origins: [%q]} under the profile's `secrets`.", clip.Marked(name, 80), origin)
	case s == nil:
		return nil, fault.New(fault.NotFound, "the profile has no secret %q; it has %q", clip.Marked(name, 80), slices.Sorted(maps.Keys(p.secrets))).
			Try("Use one of those, or have the operator add it under `secrets`.")
	case asHeader && s.Header == "":
		return nil, fault.New(fault.Denied, "the secret %q is for a field, not a header (rule: secrets)", name).
			Try("Fill it with browser_fill. The operator can add a secret that has `header`.")
	case !asHeader && s.Header != "":
		return nil, fault.New(fault.Denied, "the secret %q is for a header, not a field (rule: secrets)", name).
			Try("Send it with fetch's `secret` option.")
	case !slices.Contains(s.Origins, origin):
		return nil, fault.New(fault.Denied, "the secret %q is for %s, not for %q (rule: secrets)", name, strings.Join(s.Origins, ", "), origin).
			Try("Use it on its own origin. The operator can add an origin to the secret's `origins`.")
	case s.loadErr != nil:
		return nil, s.unusableError(s.loadErr)
	}
	return s, nil
}

func (s *secret) unusableError(problem error) error {
	return fault.New(fault.Invalid, "the secret %q has no usable value: %v", s.Name, problem).
		Try("The operator must supply the value, and start Glovebox again.")
}

// HasSecrets reports whether [Policy.Redact] has anything to look for.
func (p *Policy) HasSecrets() bool { return p.redactor.HasValues() }

// SecretProblems says, by name, why a secret has no usable value.
func (p *Policy) SecretProblems() map[string]string {
	problems := map[string]string{}
	for name, s := range p.secrets {
		if s.loadErr != nil {
			problems[name] = s.loadErr.Error()
		}
	}
	return problems
}

func (p *Policy) loadSecrets(rules Rules) error {
	p.secrets = map[string]*secret{}
	p.redactor = &redact.Redactor{}
	for i, declared := range rules.Secrets {
		s, err := checkSecret(declared)
		if err == nil && p.secrets[s.Name] != nil {
			err = errors.New("the name is used twice")
		}
		if err != nil {
			return badEntry("secrets", i, declared.Name, err).
				Try(`Write it like {name: shop_password, env: SHOP_PASSWORD, origins: ["https://www.example.com"]}.`)
		}
		p.secrets[s.Name] = s
	}
	return nil
}

// readSecrets reads every value at once: one that was read only when wanted
// would go unredacted until then.
func (p *Policy) readSecrets() {
	for _, name := range slices.Sorted(maps.Keys(p.secrets)) {
		s := p.secrets[name]
		if s.value, s.loadErr = s.read(); s.loadErr == nil {
			s.loadErr = s.checkValue()
		}
		for _, part := range s.redactedParts() {
			p.redactor.Add(s.Name, part)
		}
	}
	for _, proxy := range p.proxies {
		password, _ := proxy.User.Password()
		p.redactor.Add("proxy", cmp.Or(password, proxy.User.Username())) // a lone name is a key
	}
}

func checkSecret(declared Secret) (*secret, error) {
	sources := slices.DeleteFunc([]string{declared.Env, declared.File, declared.Keyring}, func(s string) bool { return s == "" })
	switch {
	case !secretName().MatchString(declared.Name):
		return nil, errors.New("want a name of letters, digits, _, - and dots")
	case len(sources) != 1:
		return nil, errors.New("want exactly one of env, file and keyring")
	case declared.Keyring != "" && !strings.Contains(declared.Keyring, "/"):
		return nil, errors.New("keyring: want SERVICE/ACCOUNT")
	case declared.Type != "" && declared.Type != "password" && declared.Type != "totp":
		return nil, fmt.Errorf("type: got %q, want password or totp", declared.Type)
	case declared.Header != "" && (declared.Type == "totp" || !httpguts.ValidHeaderFieldName(declared.Header)):
		return nil, errors.New("header: want a header's name, on a secret that is not totp")
	case len(declared.Origins) == 0:
		return nil, errors.New("origins: want at least one")
	}
	s := &secret{Secret: declared}
	s.Origins = nil
	for _, origin := range declared.Origins {
		t, err := parseOrigin(origin)
		if err != nil {
			return nil, fmt.Errorf("origins: %q: %w", origin, err)
		}
		s.Origins = append(s.Origins, t.origin())
	}
	return s, nil
}

func (s *secret) read() (string, error) {
	switch {
	case s.Env != "":
		if value := os.Getenv(s.Env); value != "" {
			return strings.TrimRight(value, "\r\n"), nil
		}
		return "", fmt.Errorf("the environment variable %s is not set", s.Env)
	case s.File != "":
		text, err := ReadText(s.File, maxSecretBytes)
		return strings.TrimRight(text, "\r\n"), err
	}
	return s.readKeyring()
}

func (s *secret) checkValue() error {
	switch {
	case len(s.value) < minSecretBytes || len(s.value) > maxSecretBytes:
		return fmt.Errorf("it must have from %d to %d bytes", minSecretBytes, maxSecretBytes)
	case s.Header != "" && !httpguts.ValidHeaderFieldValue(s.value):
		return errors.New("it holds a line break or control character, which a header cannot")
	case s.Type == "totp":
		_, err := totpCode(s.value, time.Now())
		return err
	}
	return nil
}

// redactedParts returns the value, and what in it would be as bad to show alone.
func (s *secret) redactedParts() []string {
	redactedParts := []string{s.value, strings.TrimSpace(s.value)}
	if _, token, ok := strings.Cut(s.value, " "); ok && s.Header != "" {
		redactedParts = append(redactedParts, token) // without "Bearer"
	}
	if login, ok := s.login(); ok {
		redactedParts = append(redactedParts, login.User+":"+login.Password, login.Password)
	}
	if s.Type == "totp" {
		if key, err := totpKey(s.value); err == nil {
			redactedParts = append(redactedParts, key.Secret())
		}
	}
	return redactedParts
}
