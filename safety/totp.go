package safety

import (
	"errors"
	"net/url"
	"strings"
	"time"

	"github.com/pquerna/otp"
	"github.com/pquerna/otp/totp"
)

// errNotSeed stands in for the library's errors, which may quote the seed.
var errNotSeed = errors.New("it is neither a base32 seed nor an otpauth://totp URL")

// totpKey reads a seed as sites show it: a URL, or base32 in spaced groups.
func totpKey(seed string) (*otp.Key, error) {
	if !strings.HasPrefix(seed, "otpauth:") {
		seed = "otpauth://totp/?secret=" + url.QueryEscape(strings.Join(strings.Fields(seed), ""))
	}
	key, err := otp.NewKeyFromURL(seed)
	if err != nil || key.Type() != "totp" || key.Secret() == "" {
		return nil, errNotSeed
	}
	return key, nil
}

func totpCode(seed string, now time.Time) (string, error) {
	key, err := totpKey(seed)
	if err != nil {
		return "", err
	}
	options := totp.ValidateOpts{Period: uint(key.Period()), Digits: key.Digits(), Algorithm: key.Algorithm()}
	code, err := totp.GenerateCodeCustom(key.Secret(), now, options)
	if err != nil {
		return "", errNotSeed
	}
	return code, nil
}
