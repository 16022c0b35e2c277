package credentials

import (
	"math/rand/v2"
	"testing"

	"cce/engine/secrets"
)

func judge(t *testing.T, text string) (kind, doubt string) {
	t.Helper()
	found := secrets.Find(text)
	if len(found) != 1 {
		t.Fatalf("%q has %d secrets", text, len(found))
	}
	return found[0].Kind, doubtOf(text[found[0].Start:found[0].End], found[0], text)
}

func TestKindsAndDoubts(t *testing.T) {
	t.Parallel()
	for text, want := range map[string][2]string{
		"GH=ghp" + "_9fQ2mZx7LpV4cRb8NwK1sYd6HjT3uEa5Xq0W": {"github-token", ""},
		"sk_test" + "_9fQ2mZx7LpV4cRb8NwK1sYd6":            {"stripe-key", ""},
		"DB_PASSWORD=SummerHoliday2024":                    {"password", ""},
		"Passwort: correct-horse-battery9":                 {"password", ""},
		"redis://:hunter2@cache":                           {"url-password", ""},
		`"client_secret": "q8Zr2LmX7vKp4NwB"`:              {"secret", ""},
		"AKIA" + "IOSFODNN7EXAMPLE":                        {"aws-access-key", doubtExample},
		"PASSWORD=my-secret-password":                      {"password", doubtExample},
		`"access_token": "renewed-token-2"`:                {"token", doubtWord},
		"API_KEY=k3Jd92x":                                  {"api-key", doubtShort},
		"public key: 9fQ2mZx7LpV4cRb8NwK1sYd6Hj":           {"api-key", doubtPublic},
		"PrivateKey: loadedRSA2048PrivateKey,":             {"api-key", doubtCode},
	} {
		if kind, doubt := judge(t, text); [2]string{kind, doubt} != want {
			t.Errorf("%q is a %s, %q; want %q", text, kind, doubt, want)
		}
	}
}

func TestRandomTokensAreHardlyEverDoubted(t *testing.T) {
	t.Parallel()
	random, doubted := rand.New(rand.NewPCG(1, 2)), 0
	const trials = 3000
	for i := range trials {
		alphabet := []string{"0123456789abcdef", "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"}[i%2]
		token := make([]byte, 20+random.IntN(21))
		for j := range token {
			token[j] = alphabet[random.IntN(len(alphabet))]
		}
		if doubtOf(string(token), secrets.Found{Kind: "api-key"}, "") != "" {
			doubted++
		}
	}
	if t.Logf("%d of %d", doubted, trials); doubted > trials/500 {
		t.Errorf("%d of %d random tokens are doubted", doubted, trials)
	}
}
