package api

import (
	"net/http"
	"strconv"

	"glovebox/hostfuncs"
	"glovebox/internal/base/plainjson"
	"glovebox/runtime/fault"
)

// statuses has HTTP's status for each code.
var statuses = map[fault.Code]int{
	fault.Invalid:          http.StatusBadRequest,
	fault.Denied:           http.StatusForbidden,
	fault.NotFound:         http.StatusNotFound,
	fault.Busy:             http.StatusConflict,
	fault.Ambiguous:        http.StatusConflict,
	fault.StaleRef:         http.StatusConflict,
	fault.NotActionable:    http.StatusConflict,
	fault.DialogOpen:       http.StatusConflict,
	fault.Cancelled:        http.StatusConflict,
	fault.TooLarge:         http.StatusRequestEntityTooLarge,
	fault.ScriptError:      http.StatusUnprocessableEntity,
	fault.OutOfFuel:        http.StatusUnprocessableEntity,
	fault.OutOfMemory:      http.StatusUnprocessableEntity,
	fault.Throttled:        http.StatusTooManyRequests,
	fault.Internal:         http.StatusInternalServerError,
	fault.NavigationFailed: http.StatusBadGateway,
	fault.BrowserLost:      http.StatusServiceUnavailable,
	fault.Timeout:          http.StatusGatewayTimeout,
}

// answer is a response with a JSON body.
type answer struct {
	status   int
	body     []byte
	repeated bool // it is that of an earlier call with the same key
}

func answerOf(data hostfuncs.Data) answer {
	a := answer{status: http.StatusOK}
	if data.Failure != nil {
		a = failure(data.Failure)
	} else if data.Unfinished {
		a.status = http.StatusAccepted
	}
	if data.JSON != nil {
		a.body = data.JSON
	}
	return a
}

func failure(reason *fault.Error) answer {
	return answer{
		status: statuses[reason.Code],
		body:   plainjson.Must(map[string]*fault.Error{"error": reason}),
	}
}

// Refuse answers in the API's form, for a server that turns a request away before the API sees it.
func Refuse(w http.ResponseWriter, status int, reason *fault.Error) {
	refusal := failure(reason)
	refusal.status = status
	refusal.send(w)
}

func (a answer) send(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(a.body)))
	if a.repeated {
		w.Header().Set(repeatedHeader, "true")
	}
	w.WriteHeader(a.status)
	_, _ = w.Write(a.body) // the client has gone
}
