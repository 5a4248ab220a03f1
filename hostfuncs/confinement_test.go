package hostfuncs

import "testing"

func TestEveryGuestOperationHasAFlow(t *testing.T) {
	for name, op := range catalogue {
		if _, has := flowOf[name]; has != op.Guests {
			t.Errorf("%s: open to guests is %v, and listed in flows is %v; decide there how it could carry a confined run's data", name, op.Guests, has)
		}
	}
	for name := range flowOf {
		if catalogue[name] == nil {
			t.Errorf("flows lists %s, which is no operation", name)
		}
	}
}
