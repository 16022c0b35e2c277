package private

import "testing"

// spellings holds files, each with its redacted text.
var spellings = [][2]string{
	// Other spellings.
	{
		userSays + "a <private>1 <private>2</private> 3</private> b" + said,
		userSays + "a [REDACTED] b" + said,
	},
	{
		userSays + "a <private>1 <private>2</private> 3" + said,
		userSays + "a [REDACTED]" + said,
	},
	{
		userSays + "a <private>1 <private>2\n</private> 3\n</private> b" + said,
		userSays + "a [REDACTED]\n\n b" + said,
	},
	{
		parts("a <private>1", "<private>2</private> 3", "4</private> b"),
		parts("a [REDACTED]", "", " b"),
	},
	{
		assistantSays + "<private> as in <private>x</private> b <private>y</private>" + said,
		assistantSays + "[REDACTED] b [REDACTED]" + said,
	},
	{
		userSays + `a <private >x</private\n> b <private why=\"y\" n=1>z` + said,
		userSays + "a [REDACTED] b [REDACTED]" + said,
	},
	{
		userSays + "<private a='b'>x</private>" + said + assistantSays + "<private a='b'>x</private>!" + said,
		userSays + "[REDACTED]" + said + assistantSays + "[REDACTED]!" + said,
	},

	// Code and XML.
	{
		userSays + "<privateKey>a</privateKey> <private-key> F<private T> <private a='b'/> c" + said,
		userSays + "<privateKey>a</privateKey> <private-key> F<private T> <private a='b'/> c" + said,
	},
	{
		`{"result":"<private a='b'>x</private>","resultDetails":"&lt;private&gt;x&lt;/private&gt;"}`,
		`{"result":"<private a='b'>x</private>","resultDetails":"&lt;private&gt;x&lt;/private&gt;"}`,
	},
	{
		`{"type":"tool.execution_complete","data":{"result":"&lt;private&gt;x&lt;/private&gt;"}}`,
		`{"type":"tool.execution_complete","data":{"result":"&lt;private&gt;x&lt;/private&gt;"}}`,
	},

	// Escaped copies.
	{
		`{"a":"a &lt;private&gt;x &amp; y&lt;/private&gt; b","b":"?q=%3Cprivate%3Ex%3C%2Fprivate%3E%20b"}`,
		`{"a":"a [REDACTED] b","b":"?q=[REDACTED]%20b"}`,
	},
	{
		`{"message":"<private>R&D \"é\"","a":"&lt; &lt;private&gt;R&amp;D &#34;é&quot; &gt;"}`,
		`{"message":"[REDACTED]","a":"&lt; [REDACTED] &gt;"}`,
	},
	{
		`{"message":"<private>the café deal</private>","a":"?q=the%20caf%C3%A9%20deal&r=the+caf%c3%a9+deal%21"}`,
		`{"message":"[REDACTED]","a":"?q=[REDACTED]&r=[REDACTED]%21"}`,
	},

	// Pasted text.
	{
		`{"variableData":[{"kind":"paste","value":"a <private>x","code":"<private>x"},{"kind":"file","value":"<private> b"}]}`,
		`{"variableData":[{"kind":"paste","value":"a [REDACTED]","code":"[REDACTED]"},{"kind":"file","value":"<private> b"}]}`,
	},

	// One line of several.
	{
		userSays + `<private>user=ann\r\n  pin=4821\n--------\nend</private>` + said + assistantSays + "pin=4821 -------- end" + said,
		userSays + "[REDACTED]" + said + assistantSays + "[REDACTED] -------- end" + said,
	},
}

func TestOtherSpellings(t *testing.T) {
	for _, pair := range spellings {
		if got, _ := redactFile(&Redactor{}, []byte(pair[0])); string(got) != pair[1] {
			t.Errorf("%s:\n got %s\nwant %s", pair[0], got, pair[1])
		}
	}
	const text = "<private a=1>x<private>y</private>z</private > a <private>y"
	if plain, typed := Text(text), Typed(text); plain != "[REDACTED] a <private>y" || typed != "[REDACTED] a [REDACTED]" {
		t.Errorf("text %q, typed %q", plain, typed)
	}
}

func TestClosedOnlyKnowsOnlyPlainTags(t *testing.T) {
	const others = `<private >x</private > &lt;private&gt;y&lt;/private&gt; %3Cprivate%3Ez%3C/private%3E`
	got, _ := redactFile(&Redactor{ClosedOnly: true}, []byte(userSays+"<private>1<private>2</private>3</private>"+others+said))
	if want := userSays + "[REDACTED]3</private>" + others + said; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestATagIsNoticedAtAnyOffset(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]bool{
		"<private>": false, "</PriVate>": false, "%3Cprivate%3E": false, "&lt;private ": false, "PHByaXZhdGU+": false,
		"private <b>": true, "<privat e>": true, "rivate>": true,
	} {
		for _, padding := range []string{"", " ", "  ", "   ", "    ", "     ", "      ", "       "} {
			if Untouched([]byte(padding+text)) != want {
				t.Errorf("%q is untouched: %v", padding+text, !want)
			}
		}
	}
}
