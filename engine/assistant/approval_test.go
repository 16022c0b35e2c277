package assistant_test

import (
	"context"
	"testing"
	"time"

	"cce/engine/assistant"
	. "cce/engine/enginetest"
	"cce/engine/knowledge"
	"cce/engine/model/modeltest"
	"cce/engine/result"
)

func TestAnApprovalSaysWhatWouldBeWritten(t *testing.T) {
	s, ctx := newScene(t), t.Context()
	s.Chat("tagged", "shop", time.Minute, Said("Which lock? *tag: decision*", "The row lock."))
	card := Must(s.Knowledge.Cards.Add(ctx, knowledge.CardChange{Title: new("Timeouts"), Content: new("Eight seconds.")})).Card.ID
	proposal := Must(s.Knowledge.Queue.List(ctx, "")).Proposals[0].ID
	action := func(tool, name, params string) modeltest.Call {
		return modeltest.Call{Name: tool, Arguments: `{"action":"` + name + `","params":{` + params + `}}`}
	}
	for call, says := range map[modeltest.Call][]string{
		save: {"Save the new card “Planted” for every project.", "By an old chat."},
		{Name: "ck3_edit_card", Arguments: `{"id":"` + card + `","content":"Nine.","pinned":true}`}: {"“Timeouts”, pinned", "Nine.", "Eight seconds."},
		action("ck3_organize_cards", "move_card", `"id":"`+card+`","folder":"Net"`):                 {"“Timeouts”, in the folder “Net”"},
		action("ck3_organize_cards", "create_folder", `"folder":"Net","project":"shop"`):            {"“Net” for shop"},
		action("ck3_organize_cards", "auto_organize", ``):                                           {"- Timeouts"},
		action("ck3_ctx", "approve_queue_item", `"id":"`+proposal+`"`):                              {"new card “Which lock?”", "The row lock."},
		action("ck3_ctx", "approve_queue_item", `"id":"`+proposal+`","into":"`+card+`"`):            {"to the card “Timeouts”", "The row lock."},
		action("ck3_ctx", "reject_queue_item", `"id":"`+proposal+`"`):                               {"Reject", "Which lock?"},
		action("ck3_ctx", "clear_queue", ``):                                                        {"Reject 1 suggested card", "- Which lock?"},
		action("ck3_ctx", "distil_queue", ``):                                                       {"your model", "- Which lock?"},
		action("ck3_ctx", "learn", `"kind":"hint","text":"Use make."`):                              {"a hint", "Use make."},
		action("ck3_ctx", "retrospect", `"summary":"Done.","cards":[{"title":"T","content":"C"}]`):  {"Note: Done.", "Card: T\nC"},
		action("ck3_ctx", "reject_queue_item", `"id":"none"`):                                       nil,
	} {
		s.server.Then(calls(call), step{Text: "Very well."})
		var shown string
		Must(s.Ask(ctx, assistant.Question{Text: "Tidy up"}, assistant.Listener{Allow: func(_ context.Context, asked result.Permit) bool {
			shown = asked.Summary + asked.Text + asked.Replaces
			return false
		}}))
		s.Equal(call.Arguments+" is asked about", shown != "", says != nil)
		s.Holds(call.Arguments, shown, append(says, "!"+card, "!"+proposal)...)
	}
}

func TestAnApprovalCoversOnlyWhatItShowed(t *testing.T) {
	s, ctx := newScene(t), t.Context()
	s.Chat("first", "shop", time.Hour, Said("Which lock? *tag: decision*", "The row lock."))
	s.server.Then(calls(modeltest.Call{Name: "ck3_ctx", Arguments: `{"action":"clear_queue"}`}), step{Text: "Very well."})
	Must(s.Ask(ctx, assistant.Question{Text: "Tidy up"}, assistant.Listener{Allow: func(context.Context, result.Permit) bool {
		s.Chat("second", "shop", time.Minute, Said("Which queue? *tag: decision*", "The table."))
		return true
	}}))
	s.Equal("proposals", len(Must(s.Knowledge.Queue.List(ctx, "")).Proposals), 2)
}

func TestTheModelIsNotBlamedForAnApprovalThatNeverCame(t *testing.T) {
	s := newScene(t, calls(save))
	s.Write(s.Home.SettingsPath(), `{"ask":{"maxSeconds":2}}`)
	away := func(ctx context.Context, _ result.Permit) bool {
		<-ctx.Done()
		return false
	}
	answer := Must(s.Ask(t.Context(), assistant.Question{Text: "Keep it"}, assistant.Listener{Allow: away}))
	s.Holds("the failure", answer.Failure.Error(), "not allowed within 2s", "!too weak")
}

func TestAQuestionIsListedWhileItIsAnswered(t *testing.T) {
	s, ctx := newScene(t, step{Hang: true}), t.Context()
	Must(s.Begin(ctx, assistant.Question{Text: "Why so slow?"}))
	state := func() []string {
		return Each(Must(s.Chats(ctx, 5)), func(c result.AskedChat) string { return Line([]any{c.Title, c.Answering}) })
	}
	s.Equal("while it runs", state(), []string{Line([]any{"Why so slow?", true})})
	s.Stop()
	s.Equal("afterwards", state(), []string{Line([]any{"Why so slow?", false})})
}
