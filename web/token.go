package web

import (
	"crypto/hmac"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"cce/engine/reply"
)

// ticketLife is enough for a browser to start.
const ticketLife = 2 * time.Minute

// Ticket returns what stands for the token once, and briefly. It is for the address
// that a browser is started with, since other accounts can read its command line.
func Ticket(token string, now time.Time) string {
	mac := hmac.New(sha256.New, []byte(token))
	fmt.Fprint(mac, now.UnixMilli())
	return fmt.Sprintf("%d.%x", now.UnixMilli(), mac.Sum(nil))
}

// redeem reports whether a ticket is good, and spends it.
func (g *guard) redeem(ticket string) bool {
	issued, _, _ := strings.Cut(ticket, ".")
	millis, err := strconv.ParseInt(issued, 10, 64)
	at := time.UnixMilli(millis)
	if err != nil || time.Since(at) > ticketLife || !hmac.Equal([]byte(ticket), []byte(Ticket(g.config.Token, at))) {
		return false
	}
	_, spent := g.spentTickets.LoadOrStore(ticket, true)
	return !spent
}

const cookieSeconds = 400 * 24 * 60 * 60

// checkToken keeps out the other accounts of this machine, which can reach loopback too.
func (g *guard) checkToken(next echo.HandlerFunc) echo.HandlerFunc {
	// Cookies are shared between ports, so each journal's has its own name.
	cookieName := fmt.Sprintf("cce-%.4x", sha256.Sum256([]byte(g.config.Token)))
	isToken := func(given string) bool {
		return subtle.ConstantTimeCompare([]byte(strings.TrimSpace(given)), []byte(g.config.Token)) == 1
	}
	return func(c echo.Context) error {
		request := c.Request()
		if g.config.Token == "" || isAsset(request) {
			return next(c)
		}
		scheme, bearer, _ := strings.Cut(request.Header.Get(echo.HeaderAuthorization), " ")
		cookie, err := request.Cookie(cookieName)
		switch query := request.URL.Query(); {
		case request.Method == http.MethodGet && !isAPI(c) && (isToken(query.Get("token")) || g.redeem(query.Get("token"))):
			// The token is traded for a cookie, so that it leaves the address bar.
			c.SetCookie(&http.Cookie{
				Name: cookieName, Value: g.config.Token, Path: "/", MaxAge: cookieSeconds, HttpOnly: true, SameSite: http.SameSiteLaxMode,
			})
			query.Del("token")
			address := url.URL{Path: request.URL.Path, RawPath: request.URL.RawPath, RawQuery: query.Encode()}
			return c.Redirect(http.StatusSeeOther, localAddress(address.String()))
		case isToken(query.Get("token")), strings.EqualFold(scheme, "bearer") && isToken(bearer), err == nil && isToken(cookie.Value):
			return next(c)
		}
		return reply.Deny(reply.Unauthorized, request.URL.Path,
			"the token is missing or wrong. Run cce and open the address that it prints; a script sends that token as a bearer token")
	}
}

// isAsset is true only of a request that the asset route answers, since any other
// failure is shown inside the dashboard's frame.
func isAsset(request *http.Request) bool {
	return request.Method == http.MethodGet && request.URL.RawPath == "" && assetPath.MatchString(request.URL.Path)
}

var assetPath = regexp.MustCompile(`^/static/\w+/.`)
