package safety

import (
	"crypto/x509"
	"encoding/pem"
	"errors"
)

const maxCertificateFileBytes = 4 << 20

// ExtraCAs returns the authorities that the profile trusts beside the system's.
func (p *Policy) ExtraCAs() []*x509.Certificate { return p.extraCAs }

// RootCAs returns the system's authorities and the extra ones, for a
// tls.Config. It is nil, which means the system's, if there are no extra ones.
func (p *Policy) RootCAs() *x509.CertPool {
	if len(p.extraCAs) == 0 {
		return nil
	}
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool() // Trusting fewer is safe.
	}
	for _, authority := range p.extraCAs {
		pool.AddCert(authority)
	}
	return pool
}

func (p *Policy) loadExtraCAs(rules Rules) error {
	for i, path := range rules.ExtraCA {
		certificates, err := readCertificates(path)
		if err != nil {
			return badEntry("network.extra_ca", i, path, err).
				Try("Name a PEM file of certificates; `openssl x509 -inform der` converts a binary one.")
		}
		p.extraCAs = append(p.extraCAs, certificates...)
	}
	return nil
}

func readCertificates(path string) ([]*x509.Certificate, error) {
	text, err := ReadText(path, maxCertificateFileBytes)
	if err != nil {
		return nil, err
	}
	var der []byte
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			der = append(der, block.Bytes...)
		}
	}
	if der == nil {
		return nil, errors.New("holds no PEM certificate")
	}
	return x509.ParseCertificates(der)
}
