package safety

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
)

const clientCertsSetting = "network.client_certs"

// ClientCert names a certificate, and the sites to which it is presented when they ask for one.
type ClientCert struct {
	Cert    string   `json:"cert" jsonschema:"A PEM file with the certificate, and then any intermediates."`
	Key     string   `json:"key,omitempty" jsonschema:"A PEM file with its private key, not encrypted. Without it, the key is in cert."`
	Origins []string `json:"origins" jsonschema:"The exact origins that get it, like https://www.example.com, with no wildcard or path."`
}

// ClientCertFor returns the certificate for a URL's origin, or nil. The caller must not change it.
func (p *Policy) ClientCertFor(url string) *tls.Certificate {
	if len(p.clientCerts) == 0 {
		return nil
	}
	return p.clientCerts[OriginOf(url)]
}

// HasClientCerts reports whether any origin has a certificate.
func (p *Policy) HasClientCerts() bool { return len(p.clientCerts) > 0 }

// TLSConfig is how to connect to a URL's origin: which authorities to trust, and which certificate to present.
func (p *Policy) TLSConfig(url string) *tls.Config {
	config := &tls.Config{RootCAs: p.RootCAs()}
	if certificate := p.ClientCertFor(url); certificate != nil {
		// The operator has chosen it, whichever authorities the site names.
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return certificate, nil }
		// Before TLS 1.3, that is how a site asks for one on only some of its paths.
		config.Renegotiation = tls.RenegotiateFreelyAsClient
	}
	return config
}

func checkClientCerts(rules Rules) error {
	for i, declared := range rules.ClientCerts {
		if _, err := declared.checkedOrigins(); err != nil {
			return badEntry(clientCertsSetting, i, declared.Cert, err).
				Try(`Write it like {cert: me.pem, key: me.key, origins: ["https://www.example.com"]}.`)
		}
	}
	return nil
}

// loadClientCerts reads checked entries. A later one, such as an extending profile's, takes an origin from an earlier one.
func (p *Policy) loadClientCerts(rules Rules) error {
	p.clientCerts = map[string]*tls.Certificate{}
	for i, declared := range rules.ClientCerts {
		certificate, err := declared.read()
		if err != nil {
			return badEntry(clientCertsSetting, i, declared.Cert, err).
				Try("Name PEM files of a certificate and its key; `openssl pkcs12 -nodes` converts a .p12 or .pfx.")
		}
		origins, _ := declared.checkedOrigins()
		for _, origin := range origins {
			p.clientCerts[origin] = &certificate
		}
	}
	return nil
}

func (c ClientCert) checkedOrigins() (origins []string, err error) {
	if c.Cert == "" || len(c.Origins) == 0 {
		return nil, errors.New("want cert, and at least one of origins")
	}
	for _, origin := range c.Origins {
		t, err := parseOrigin(origin)
		if err == nil && t.scheme != "https" {
			err = errors.New("only https carries a certificate")
		}
		if err != nil {
			return nil, fmt.Errorf("origins: %q: %w", origin, err)
		}
		origins = append(origins, t.origin())
	}
	return origins, nil
}

func (c ClientCert) read() (tls.Certificate, error) {
	certificate, err := ReadText(c.Cert, maxCertificateFileBytes)
	if err != nil {
		return tls.Certificate{}, err
	}
	key, err := ReadText(cmp.Or(c.Key, c.Cert), maxCertificateFileBytes)
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("key: %w", err)
	}
	return tls.X509KeyPair([]byte(certificate), []byte(key))
}
