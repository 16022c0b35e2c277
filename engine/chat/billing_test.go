package chat_test

import (
	"reflect"
	"testing"

	"cce/engine/chat"
)

func tokens(in, out int64) chat.Usage { return chat.Usage{InputTokens: &in, OutputTokens: &out} }

func TestSharesAddUpToTheTurn(t *testing.T) {
	turn := chat.Turn{Model: "big"}
	turn.Spend(chat.RequestShare("", tokens(10, 1)), chat.RequestShare("small", tokens(20, 2)), chat.RequestShare("big", tokens(30, 3)))
	turn.Spend(chat.RequestShare("big", tokens(200_001, 4)))
	want := []chat.Share{
		{Model: "small", Usage: tokens(20, 2)}, {Model: "big", Above: 200_000, Usage: tokens(200_001, 4)}, {Model: "big", Usage: tokens(40, 4)},
	}
	for range 2 {
		turn.Billing = turn.PlainBilling()
		if got := turn.Shares(); !reflect.DeepEqual(got, want) || len(turn.Billing.Shares) != 2 {
			t.Errorf("the shares are %+v, of %+v", got, turn.Billing)
		}
	}
	turn.Usage = tokens(5, 5)
	if got := turn.Shares(); !reflect.DeepEqual(got, []chat.Share{{Model: "big", Usage: tokens(5, 5)}}) {
		t.Errorf("shares that exceed the turn gave %+v", got)
	}
}
