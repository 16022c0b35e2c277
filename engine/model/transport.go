package model

import (
	"bytes"
	"io"
	"net/http"
)

// endpoint sends chats to the address that the user gave, and to no other that it names.
var endpoint = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// streamEnd watches the one response that is fetched through it. The library gives the
// same error for a stream that ended with [DONE] as for one that broke off.
type streamEnd struct {
	io.ReadCloser
	tail []byte
}

// Do implements openai.HTTPDoer.
func (s *streamEnd) Do(request *http.Request) (*http.Response, error) {
	response, err := endpoint.Do(request) //nolint:gosec // the user has set the address
	if err == nil {
		s.ReadCloser, response.Body = response.Body, s
	}
	return response, err
}

func (s *streamEnd) Read(buffer []byte) (int, error) {
	const kept = 32
	n, err := s.ReadCloser.Read(buffer)
	s.tail = append(s.tail[max(len(s.tail)-kept, 0):], buffer[max(n-kept, 0):n]...)
	return n, err
}

func (s *streamEnd) done() bool { return bytes.HasSuffix(bytes.TrimSpace(s.tail), []byte("[DONE]")) }
