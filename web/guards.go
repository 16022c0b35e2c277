package web

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"cce/engine/reply"
)

// contentPolicy lets a page load only our own files. Blob images are drawn diagrams.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; font-src 'self'; " +
	"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

func secureHeaders(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		header := c.Response().Header()
		header.Set(echo.HeaderContentSecurityPolicy, contentPolicy)
		header.Set(echo.HeaderXContentTypeOptions, "nosniff")
		header.Set(echo.HeaderReferrerPolicy, "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set(echo.HeaderCacheControl, "no-store")
		return next(c)
	}
}

// trace begins the call, under the caller's trace id if it sent one.
func trace(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		request := c.Request()
		id := request.Header.Get(reply.TraceHeader)
		if !reply.ValidTraceID(id) {
			id = ""
		}
		c.SetRequest(request.WithContext(reply.Begin(request.Context(), request.Method+" "+request.URL.EscapedPath(), id)))
		return next(c)
	}
}

// IsLoopback reports whether a host name or address can only mean this machine.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(strings.TrimSuffix(host, "."), "localhost") || (err == nil && address.IsLoopback())
}

// checkHost stops a web page that has pointed its own name at loopback. Any port
// will do, so that forwarding works.
func (s *server) checkHost(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		host := (&url.URL{Host: c.Request().Host}).Hostname()
		_, notAddress := netip.ParseAddr(host)
		named := slices.ContainsFunc(s.config.Hosts, func(ours string) bool { return strings.EqualFold(ours, host) })
		if IsLoopback(host) || named || (s.config.AnyAddress && notAddress == nil) {
			return next(c)
		}
		return reply.Deny(reply.Refused, c.Request().URL.Path, fmt.Sprintf("CCE does not answer to the host %q; use 127.0.0.1 or localhost", host))
	}
}

func checkOrigin(next echo.HandlerFunc) echo.HandlerFunc {
	protection := http.NewCrossOriginProtection()
	return func(c echo.Context) error {
		if protection.Check(c.Request()) != nil {
			return reply.Deny(reply.Refused, c.Request().URL.Path, "another site may not change the journal")
		}
		return next(c)
	}
}

const cookieSeconds = 400 * 24 * 60 * 60

// checkToken keeps out the other accounts of this machine, which can reach loopback too.
func (s *server) checkToken(next echo.HandlerFunc) echo.HandlerFunc {
	// Cookies are shared between ports, so each journal's has its own name.
	cookieName := fmt.Sprintf("cce-%.4x", sha256.Sum256([]byte(s.config.Token)))
	isToken := func(given string) bool {
		return subtle.ConstantTimeCompare([]byte(strings.TrimSpace(given)), []byte(s.config.Token)) == 1
	}
	return func(c echo.Context) error {
		request := c.Request()
		if s.config.Token == "" || isAsset(request) {
			return next(c)
		}
		scheme, bearer, _ := strings.Cut(request.Header.Get(echo.HeaderAuthorization), " ")
		cookie, err := request.Cookie(cookieName)
		switch query := request.URL.Query(); {
		case isToken(query.Get("token")) && request.Method == http.MethodGet && !isAPI(c):
			// The token is traded for a cookie, so that it leaves the address bar.
			c.SetCookie(&http.Cookie{Name: cookieName, Value: s.config.Token, Path: "/", MaxAge: cookieSeconds, HttpOnly: true, SameSite: http.SameSiteLaxMode})
			query.Del("token")
			return c.Redirect(http.StatusSeeOther, localAddress((&url.URL{Path: request.URL.Path, RawPath: request.URL.RawPath, RawQuery: query.Encode()}).String()))
		case isToken(query.Get("token")), strings.EqualFold(scheme, "bearer") && isToken(bearer), err == nil && isToken(cookie.Value):
			return next(c)
		}
		return reply.Deny(reply.Unauthorized, request.URL.Path, "the token is missing or wrong. Run cce and open the address that it prints; a script sends that token as a bearer token")
	}
}

// isAsset is true only of a request that the asset route answers, since any other
// failure is shown inside the dashboard's frame.
func isAsset(request *http.Request) bool {
	return request.Method == http.MethodGet && request.URL.RawPath == "" && assetPath.MatchString(request.URL.Path)
}

var assetPath = regexp.MustCompile(`^/static/\w+/.`)

// localAddress returns address if it is a path on this server, else the first page.
func localAddress(address string) string {
	if !strings.HasPrefix(address, "/") || strings.HasPrefix(address, "//") || strings.ContainsAny(address, "\\\t\r\n") {
		return "/"
	}
	return address
}

// Limits on a request's body, in bytes.
const (
	maxForm   = 1 << 20
	maxUpload = 1 << 30
)

func limitBody(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		limit := int64(maxForm)
		if strings.HasSuffix(c.Path(), "/import") {
			limit = maxUpload
		}
		if c.Request().ContentLength > limit {
			return reply.Errorf(reply.BadRequest, "The request is larger than the limit of %d MiB.", limit>>20)
		}
		c.Request().Body = http.MaxBytesReader(c.Response(), c.Request().Body, limit)
		return next(c)
	}
}

// unescapeParams decodes path parameters. Echo leaves them encoded when it has
// routed on the raw path, as it does for an id with a slash.
func unescapeParams(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if c.Request().URL.RawPath != "" {
			values := c.ParamValues()
			for i, value := range values {
				if decoded, err := url.PathUnescape(value); err == nil {
					values[i] = decoded
				}
			}
		}
		return next(c)
	}
}
