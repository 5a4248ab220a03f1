package dashboard

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"html/template"
	"net/http"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"glovebox/runtime/fault"
)

// An action is what a form posts. Its form holds {{once}}, so that a double click or a resent post performs it once.
type action func(*http.Request) (done, error)

// done is where the browser goes after an action, and what it is told there.
type done struct {
	Address string
	Notice  string // may be empty
	Warning bool   // the notice is no good news
}

// refusedForm is the error of an action that shows its form again, with what was typed.
type refusedForm struct{ page page }

func (refusedForm) Error() string { return "the form was refused" }

// onceField tells one showing of a form from any other.
func onceField() template.HTML {
	return template.HTML(`<input type="hidden" name="once" autocomplete="off" value="` + rand.Text() + `">`)
}

const maxPosts = 1000

// posts are the latest actions that succeeded or are under way, by a digest of what was posted.
type posts = lru.Cache[[sha256.Size]byte, func() (done, error)]

func newPosts() *posts {
	cache, _ := lru.New[[sha256.Size]byte, func() (done, error)](maxPosts) // the size is positive
	return cache
}

func (d *dashboard) perform(act action) view {
	return func(w http.ResponseWriter, r *http.Request) error {
		if err := r.ParseForm(); err != nil {
			return fault.New(fault.Invalid, "cannot read the form: %v", err).Try("Give a large input with `glovebox scripts run --input @FILE`.")
		}
		result, err := d.once(r, act)
		if refused, ok := errors.AsType[refusedForm](err); ok {
			d.render(w, r, refused.page)
			return nil
		}
		if err == nil {
			visitOf(r).lastDone.Store(&result)
			visitOf(r).redirect(w, r, result.Address)
		}
		return err
	}
}

// once gives a repeated post the answer of the first. One that failed may be tried again.
func (d *dashboard) once(r *http.Request, act action) (done, error) {
	if !r.PostForm.Has("once") {
		return act(r)
	}
	key := sha256.Sum256([]byte(r.URL.Path + "?" + r.PostForm.Encode()))
	answer := sync.OnceValues(func() (done, error) {
		return act(r.WithContext(context.WithoutCancel(r.Context()))) // the second click abandons the first request
	})
	if first, repeated, _ := d.posts.PeekOrAdd(key, answer); repeated {
		return first()
	}
	result, err := answer()
	if err != nil {
		d.posts.Remove(key)
	}
	return result, err
}
