package mcp

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"cce/engine/chat"
	"cce/engine/export"
	"cce/engine/query"
	"cce/engine/result"
	"cce/engine/secrets"
	"cce/views/ui"
)

// The engine's headlines and snippets are cut from unmasked text, and may hold
// half a secret. Those of a reply are cut again here, after masking.

func (t turnTools) turn(ctx context.Context, ref result.TurnRef) (chat.Turn, error) {
	observed, err := t.sessions.Observe(ctx, query.Ref{Session: ref.SessionID, Turn: ref.TurnID})
	if err != nil {
		return chat.Turn{}, err
	}
	return t.sessions.Text(ctx, observed)
}

func (t turnTools) excerpts(ctx context.Context, refs []result.TurnRef) (export.Excerpts, error) {
	excerpts := export.Excerpts{}
	for _, ref := range refs {
		if ref.TurnID == "" {
			continue
		}
		turn, err := t.turn(ctx, ref)
		if err != nil {
			return nil, err
		}
		excerpts.Add(ref.SessionID, turn)
	}
	return excerpts, nil
}

// hits returns the moments and then the hits of a search.
func (t searchTools) hits(ctx context.Context, c *call, query string,
	moments []result.Moment, found []result.Hit) (hits []hitItem, err error) {
	excerpts, err := t.excerpts(ctx, shown(moments, 0, len(moments), func(moment result.Moment) result.TurnRef { return moment.TurnRef }))
	if err != nil {
		return nil, err
	}
	for _, moment := range moments {
		item := c.hitItem("moment", moment.TurnRef, moment.Tags, excerpts.Headline(moment.TurnRef), label(excerpts.Moment(moment)))
		if moment.Outcome != nil {
			item.Outcome = label(moment.Outcome.Gist)
		}
		hits = append(hits, item)
	}
	for _, hit := range found {
		turn, err := t.turn(ctx, hit.TurnRef)
		if err != nil {
			return nil, err
		}
		excerpts.Add(hit.SessionID, turn)
		item := c.hitItem("text", hit.TurnRef, hit.Tags, excerpts.Headline(hit.TurnRef), t.snippet(query, hit.Spans, matchedText(turn, hit)))
		if item.Lacks = label(strings.Join(hit.Lacks, " ")); hit.Outcome != nil {
			item.Outcome = label(hit.Outcome.Gist)
		}
		item.ByMeaning = hit.ByMeaning
		hits = append(hits, item)
	}
	return hits, nil
}

// matchedText returns the masked text of the field that a hit was found in. It is empty for a note.
func matchedText(turn chat.Turn, hit result.Hit) string {
	if hit.Field == chat.FieldPrompt.String() {
		turn.Parts = nil
	}
	texts := export.MaskedTurn(turn).Texts(true)
	texts[chat.FieldTitle], texts[chat.FieldTag] = export.MaskedTitle(hit.Title), secrets.Mask(strings.Join(hit.Tags, ", "))
	for field, text := range texts {
		if chat.Field(field).String() == hit.Field {
			return text
		}
	}
	return ""
}

// snippet cuts the passage of text that matches a query, or the words that the search took it to mean.
func (t searchTools) snippet(query string, matched []chat.Span, text string) string {
	spans, _ := t.finder.Query(query).Snippet(text)
	isHit := func(span chat.Span) bool { return span.Hit }
	if at := slices.IndexFunc(matched, isHit); at >= 0 && !slices.ContainsFunc(spans, isHit) {
		spans, _ = t.finder.Query(matched[at].Text).Snippet(text)
	} else if at < 0 && len(matched) > 0 {
		// A passage that was found by its meaning is found again by its own words.
		words := strings.FieldsFunc(matched[0].Text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		spans, _ = t.finder.Query(strings.Join(words, " ")).Snippet(text)
	}
	var snippet strings.Builder
	for _, span := range spans {
		snippet.WriteString(span.Text)
	}
	return snippet.String()
}

func (t searchTools) cardHits(ctx context.Context, c *call, query string, found []result.CardHit) (hits []cardHit, err error) {
	for _, hit := range found {
		detail, err := t.knowledge.Cards.Get(ctx, hit.ID)
		if err != nil {
			return nil, err
		}
		hits = append(hits, cardHit{
			hit.ID, label(hit.Title), t.snippet(query, hit.Spans, secrets.Mask(detail.Card.Content)), c.dashboard + ui.CardPath(hit.ID),
		})
	}
	return hits, nil
}
