package peer

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"cce/engine/enginetest/thorough"
)

func TestACallWaitsForABusyServerButNotForAStalledOne(t *testing.T) {
	thorough.Only(t)
	t.Parallel()
	for want, stalled := range map[string]bool{"7 <nil>": false, "(process 42)": true} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if stalled {
					<-r.Context().Done()
				} else if strings.HasPrefix(r.URL.Path, "/api/") {
					time.Sleep(patience + 2*time.Second)
					fmt.Fprint(w, `{"reply_type":"S","data":7}`)
				}
			}))
			defer server.Close()
			if got := fmt.Sprint(Call[int](t.Context(), Server{server.URL, 42}, "", http.MethodGet, "/search", nil)); !strings.Contains(got, want) {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}
