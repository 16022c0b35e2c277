package enginetest

import "cce/engine/chat"

func (c featureCheck) secrets() {
	const password = "Tr0ub4dor-k7q" //nolint:gosec // it is made up
	given, repeated := c.turn("Log in"), c.turn("Try "+password+" again")
	given.Wrote, given.Answer = "DB_PASSWORD="+password, "I wrote "+password+" there."
	c.save(c.World, "s", c.ProjectDir("shop"), "About "+password, given)
	c.Sync()
	findings, id := Must(c.Credentials.List(c.T.Context())).Findings, c.Show("s").Turns[0].ID
	c.Equal("findings", len(findings), 1)
	Must(c.Credentials.Redact(c.T.Context(), []string{findings[0].ID}, true))
	c.save(c.World, "s", c.ProjectDir("shop"), "About "+password, given, repeated)
	c.Sync()
	c.WantNowhere(password)
	c.WantTurns("s", "Log in", "Try [REDACTED] again")
	session := c.Show("s")
	c.Equal("session", []string{session.Title, session.Turns[0].ID, session.Turns[0].Answer},
		[]string{"About [REDACTED]", id, "I wrote [REDACTED] there."})
	c.Equal("superseded", Each(session.Superseded, func(turn chat.Turn) string { return turn.Prompt }), []string(nil))
}
