package model

import (
	"reflect"
	"strings"
	"testing"

	"cce/engine/config"
	"cce/engine/model/modeltest"
	"cce/engine/reply"
)

func clientOf(t *testing.T, script ...modeltest.Step) (*Client, *modeltest.Server) {
	t.Helper()
	server := modeltest.Start(t, script...)
	client, err := New(config.Defaults().Model, func(name string) string { return server.Env()[name] })
	if err != nil {
		t.Fatal(err)
	}
	return client, server
}

func TestStreamAssemblesTextAndInterleavedCalls(t *testing.T) {
	t.Parallel()
	calls := []modeltest.Call{{Name: "search", Arguments: `{"query":"refund retries"}`}, {Name: "read", Arguments: `{"id":"abcdefghij"}`}}
	client, _ := clientOf(t, modeltest.Step{Text: "<think>Let me see.</think>\nThe key is " + modeltest.Key + ".", Calls: calls})
	var streamed strings.Builder
	answer, err := client.Stream(t.Context(), []Message{{Role: User, Text: "Why?"}}, nil, 100, func(text string) {
		streamed.WriteString(text)
	})
	if err != nil {
		t.Fatal(err)
	}
	if want := "The key is [MASKED]."; answer.Text != want || streamed.String() != want {
		t.Errorf("got %q, streamed as %q; want %q", answer.Text, streamed.String(), want)
	}
	want := []Call{{"call-0", "search", calls[0].Arguments}, {"call-1", "read", calls[1].Arguments}}
	if !reflect.DeepEqual(answer.Calls, want) || *answer.Usage.InputTokens != 100 {
		t.Errorf("got %+v", answer)
	}
}

func TestAStreamThatBreaksOffFailsAndKeepsItsText(t *testing.T) {
	t.Parallel()
	client, _ := clientOf(t, modeltest.Step{Text: "So far", Drop: true}, modeltest.Step{Text: "All of it", Bare: true})
	answer, err := client.Stream(t.Context(), nil, nil, 100, func(string) {})
	if reply.CodeOf(err) != reply.ModelFailed || answer.Text != "So far" {
		t.Errorf("broken off: %q, %v", answer.Text, err)
	}
	if answer, err := client.Stream(t.Context(), nil, nil, 100, func(string) {}); err != nil || answer.Text != "All of it" {
		t.Errorf("ended with no reason: %q, %v", answer.Text, err)
	}
}

func TestNoSecretIsSentOrQuoted(t *testing.T) {
	t.Parallel()
	client, server := clientOf(t, modeltest.Step{Status: 401})
	_, err := client.Complete(t.Context(), "Be brief.", "DB_PASSWORD=swordfish <private>walrus</private> refunds")
	if err == nil || !strings.Contains(err.Error(), "Check the key") || strings.Contains(err.Error(), modeltest.Key) {
		t.Errorf("got %v", err)
	}
	if sent := server.Requests()[0]; strings.Contains(sent, "swordfish") ||
		strings.Contains(sent, "walrus") || !strings.Contains(sent, "refunds") {
		t.Error("sent", sent)
	}
}
