package web

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/labstack/echo/v4"

	"cce/engine/reply"
	"cce/views"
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

// guard checks who may ask.
type guard struct {
	config       Config
	spentTickets sync.Map
}

// checkHost stops a web page that has pointed its own name at loopback. Any port
// will do, so that forwarding works.
func (g *guard) checkHost(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		host := (&url.URL{Host: c.Request().Host}).Hostname()
		_, notAddress := netip.ParseAddr(host)
		named := slices.ContainsFunc(g.config.Hosts, func(ours string) bool { return strings.EqualFold(ours, host) })
		if IsLoopback(host) || named || (g.config.AnyAddress && notAddress == nil) {
			return next(c)
		}
		return reply.Deny(reply.Refused, c.Request().URL.Path,
			fmt.Sprintf("CCE does not answer to the host %q; use 127.0.0.1 or localhost", host))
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
	maxCopy   = 64 << 20
	maxUpload = views.MaxUploadMiB << 20
)

func limitBody(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		limit := int64(maxForm)
		switch {
		case strings.HasSuffix(c.Path(), "/import") && isUpload(c):
			limit = maxUpload
		case c.Path() == maskPath:
			limit = maxCopy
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

// refuseQuery keeps a POST from passing over a parameter that was meant to narrow it.
func refuseQuery(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		for name := range c.QueryParams() {
			if name != "token" {
				return reply.Errorf(reply.BadRequest, "A POST takes its parameters as JSON or as a form, but '%s' is in the query.", name)
			}
		}
		return next(c)
	}
}
