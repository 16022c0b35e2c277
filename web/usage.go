package web

import (
	"cmp"
	"context"
	"mime"
	"net/http"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/usage"
	"cce/views"
	"cce/views/form"
	"cce/views/ui"
)

type usageParams struct {
	query.Scope
	From    string  `query:"from"`
	To      string  `query:"to"`
	Days    *uint16 `query:"days"`
	By      string  `query:"by"`
	CSV     bool    `query:"csv"`
	Measure string  `query:"measure"`
	Limit   uint32  `query:"limit"`
}

func (p usageParams) request() usage.Request {
	return usage.Request{Scope: p.Scope, From: p.From, To: p.To, Days: *cmp.Or(p.Days, new(uint16)), By: p.By, CSV: p.CSV}
}

type pricesParams struct {
	Text *string `form:"text" json:"text"`
}

const usualDays = 90

func usageRoutes(r *router, service *usage.Service) {
	page(r, "/usage", func(ctx context.Context, frame ui.Frame, p usageParams) (templ.Component, error) {
		shown, err := usagePage(ctx, service, p)
		shown.Frame = frame
		return views.Usage(shown), err
	})
	r.read("/usage", bound(func(ctx context.Context, p usageParams) (result.Usage, error) {
		return service.Report(ctx, p.request())
	}))
	r.get("/usage.csv", func(c echo.Context) error { return downloadUsage(c, service) })

	page(r, "/usage/prices", func(ctx context.Context, frame ui.Frame, _ struct{}) (templ.Component, error) {
		prices, err := mendablePrices(service)
		if err != nil {
			return nil, err
		}
		report, err := service.Report(ctx, usage.Request{By: result.ByModel})
		return views.Prices(frame, prices, report.Unpriced), err
	})
	r.read("/usage/prices", plain(func(context.Context) (result.Prices, error) { return service.Prices() }))
	text := func(context.Context) (string, error) {
		prices, err := mendablePrices(service)
		return prices.Text, err
	}
	r.edit("/usage/prices", func(ctx context.Context, _ target) (form.Fields, error) {
		saved, err := text(ctx)
		return form.One("text", saved), err
	}, bound(func(ctx context.Context, p pricesParams) (result.Done, error) {
		if p.Text == nil {
			return result.Done{}, reply.Errorf(reply.BadRequest, "Give the table as 'text'.")
		}
		save := func() (result.Done, error) { return service.SavePrices(*p.Text) }
		return undoable(ctx, text, save, func(_ context.Context, before string) error { return service.RestorePrices(before) })
	}))
}

// usagePage shows the usual days or, if those hold nothing, all time. A range that cannot be read is mended on the page itself.
func usagePage(ctx context.Context, service *usage.Service, p usageParams) (views.UsagePage, error) {
	request := p.request()
	request.CSV = false
	usual := p.Days == nil && request.From+request.To == ""
	if usual {
		request.Days = usualDays
	} else if request.From+request.To != "" {
		request.Days = 0
	}
	report, err := service.Report(ctx, request)
	if err == nil && usual && len(report.Days) == 0 {
		request.Days = 0
		report, err = service.Report(ctx, request)
	}
	shown := views.UsagePage{Usage: report, Measure: p.Measure, Period: int(request.Days), Limit: int(p.Limit)}
	if reply.CodeOf(err) == reply.BadRequest {
		shown.From, shown.To, shown.Problem, err = cmp.Or(report.From, p.From), cmp.Or(report.To, p.To), err.Error(), nil
	}
	return shown, err
}

// mendablePrices reads a table that may be wrong, since its page is where it is mended.
func mendablePrices(service *usage.Service) (result.Prices, error) {
	prices, err := service.Prices()
	if prices.Problem != "" {
		return prices, nil
	}
	return prices, err
}

func downloadUsage(c echo.Context, service *usage.Service) error {
	p, err := bind[usageParams](c)
	if err != nil {
		return err
	}
	p.CSV = true
	report, err := service.Report(c.Request().Context(), p.request())
	if err != nil {
		return err
	}
	disposition := mime.FormatMediaType("attachment", map[string]string{"filename": report.FileName()})
	c.Response().Header().Set(echo.HeaderContentDisposition, disposition)
	return c.Blob(http.StatusOK, "text/csv; charset=utf-8", []byte(report.CSV))
}
