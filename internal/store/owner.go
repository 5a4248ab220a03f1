package store

import (
	"strconv"
	"strings"
)

// An owner is the HTTP client that something belongs to. The empty owner is the
// machine's own user: the command line, and every client on stdio.
const (
	ownerPrefix = "http-"
	// firstOwner has the first token, and shares a Namespace with the machine's user.
	firstOwner = ownerPrefix + "1"
)

// HTTPOwner names the HTTP client of that number, from 1.
func HTTPOwner(number int) string { return ownerPrefix + strconv.Itoa(number) }

// OwnerOf returns the owner of a client's work. All clients on the machine
// oneColumn are one user, whose work must outlast any one process.
func OwnerOf(client string) string {
	if strings.HasPrefix(client, ownerPrefix) {
		return client
	}
	return ""
}

// NamespaceOf returns the namespace that an owner has under a profile.
func NamespaceOf(profile, owner string) Namespace {
	if owner == firstOwner {
		owner = ""
	}
	return Namespace{Profile: profile, Client: owner}
}
