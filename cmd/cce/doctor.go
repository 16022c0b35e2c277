package main

import (
	"context"
	"fmt"

	"cce/engine"
	"cce/engine/result"
)

type doctorCommand struct{}

var checkColours = map[string]string{result.CheckOK: green, result.CheckWarn: yellow, result.CheckFail: red}

func (doctorCommand) Run(ctx context.Context, a *app) error {
	return call(ctx, a, func(e *engine.Engine) (result.Health, error) { return e.Doctor.Run(ctx) }, func(p *printer, health result.Health) {
		for _, check := range health.Checks {
			p.paint(checkColours[check.Status], fmt.Sprintf("%-4s", check.Status))
			p.line("  %-10s  %s", check.Name, check.Detail)
			if check.Remedy != "" {
				p.line("%18s%s", "", check.Remedy)
			}
		}
		p.summary(health)
	})
}
