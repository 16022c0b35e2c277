package secrets

import (
	"encoding/json"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var marked = regexp.MustCompile(`«[^»]*»`)

// wantMasked checks that just the parts of example within « and » are masked.
func wantMasked(t *testing.T, example string) {
	t.Helper()
	text := strings.NewReplacer("«", "", "»", "").Replace(example)
	want := marked.ReplaceAllLiteralString(example, Placeholder)
	if got := Mask(text); got != want {
		t.Errorf("%q became %q, want %q", text, got, want)
	}
	if again := Mask(want); again != want {
		t.Errorf("%q, masked again, became %q", want, again)
	}
}

func TestLabelledValuesAreMaskedAndTheirNeighboursKept(t *testing.T) {
	for _, example := range []string{
		"DB_PASSWORD=«swordfish»\r\nDB_NAME=orders", "PGPASSWORD=«p@ss(w0rd» psql -h db", "export SMTP_PASS='«two words»'",
		"POSTGRES_PASSWORD=«mysecretpassword»", "AWS_SECRET_ACCESS_KEY=«/Jal+rXUt/K7MDENG» AWS_REGION=eu",
		"aws_secret_access_key = «wJalrXUtnFEMI/K7MDENG»",
		"SECRET_KEY_BASE=«abcdefabcdef»", "STRIPE_KEY=«madeUP0madeUP0»", "DEPLOY_TOKEN=«plainletters»", "API_KEY_PROD=«abcd1234»",
		"DB_PASSWORD=«abc&def»", "UID=sa;PWD=«swordfish»", "PASS=«swordfish»",
		`"password": "«SuperSecret»"`, "password: «mySecretPassword»\nhost: db",
		"db:\n  password: «swordfish»\n  host: db", "password: «hunter2» # change it", "spring.datasource.password=«s3cr3t!»",
		`{"user":"bob","password":"«a \" b»","port":5}`, `{"clientSecret": "«abcdefgh»"}`, `{"token": "«madeUP0madeUP0»"}`,
		`const apiKey: string = "«abcdefgh»";`, `password := "«hunter2»"`,
		`'password' => '«hunter2»',`, `os.environ["API_KEY"] = "«abcdefgh»"`,
		`define('DB_PASSWORD', '«hunter2hunter2»');`, `connect(user="bob", password="«hunter»")`, `$env:API_KEY = "«abcdefgh»"`,
		"Server=db;User Id=sa;Password=«swordfish»;Database=shop", "Uid=sa;Pwd=«sw0rd»;Port=1",
		"AccountName=a;AccountKey=«abc+def/ghi==»;EndpointSuffix=net",
		"https://x.test/?api_key=«abcdefgh»&page=2", "https://x.test/a?b=1&token=«abc123def456»&c=2",
		"//registry.test/:_authToken=«abc-123-def»",
		`curl -H "X-Api-Key: «abcdefgh»" https://x.test`, "Authorization: Basic «Ym9iOmh1bnRlcg==»",
		"curl -u bob:«hunter2» https://x.test", "Cookie: sid=«abcdefgh12»",
		"tool --password «swordfish» --user bob", "tool --token=«abc123def456» run",
		"mysql -u root -p«hunter2» shop", "sshpass -p «hunter2» ssh host",
		"<password>«swordfish»</password>", `<add key="ApiKey" value="«abcdefgh»" />`,
		"- name: DB_PASSWORD\n  value: «swordfish»", "ENV DB_PASSWORD «swordfish»",
		"CREATE USER bob IDENTIFIED BY '«swordfish»';", "ALTER ROLE bob WITH PASSWORD '«swordfish»';",
		"my password is «hunter22», sadly", "**Password:** `«swordfish»`", "API key: «abcd1234efgh»",
		"postgres://app:«p@ss»@db/x", "postgres://app:«a/b#c»@db/x",
		"bob:«hunter2»@tcp(db:3306)/shop", "machine x.test login bob password «swordfish»",
		`{"env": "DB_PASSWORD=«swordfish»\nDB_NAME=orders"}`, `"{\"password\": \"«swordfish»\", \"user\": \"bob\"}"`,
		"password: «Sommer.Regen»", "password = «blue.horse.7»\n", "password: «sommer.regen24»\nhost: db",
		"| password | «Qabcdefg7» |", "a\n| db | **API key** | `«abcd1234efgh»` |",
		"password：«hunter2»", "Passwort: «Sommerregen»", "DB_KENNWORT=«swordfish»",
		"Mot de passe : «hunter2»", "CONTRASEÑA: «hunter2»", "Пароль: «hunter2»",
		"数据库密码：«hunter2»，谢谢", "パスワードは «hunter22»", "Das Passwort ist «hunter22», leider", `{"senha": "«swordfish»"}`,
		"\x1b[1mDB_PASSWORD\x1b[0m=\x1b[32m«swordfish»\x1b[0m", "next=postgres%3A%2F%2Fapp%3A«hunter2»%40db",
	} {
		wantMasked(t, example)
	}
}

func TestOrdinaryCodeAndProseAreKept(t *testing.T) {
	for _, example := range []string{
		"password: string;", "password: str", "password: Option<String>,", "password []byte",
		"self.password = password", "password = new_password\n",
		`password = request.form["password"]`, "const token = await getToken();",
		"apiKey: process.env.API_KEY,", "login(user, password=password)",
		`API_KEY=os.getenv("API_KEY")`, "API_KEY=settings.API_KEY", "if password == expected {",
		"password === confirm", "Token::Identifier", "secret: SecretStr\n",
		"DB_PASSWORD=${DB_PASSWORD}", "DB_PASSWORD=$DB_PASSWORD", "password: ${{ secrets.DB }}",
		"API_KEY=<your key>", "API_KEY=your_key_here", "PASSWORD=\nUSER=bob", "PASSWORD= USER=bob",
		"max_tokens: 40960000", "TOKEN_URL=https://x.test/v2/token", "PASSWORD_MIN_LENGTH=12345",
		"PASSWORD_FILE=/run/secrets/db", "PWD=/home/bob2", "OLDPWD=/tmp",
		`<input type="password" name="password">`, `"password": "Enter your password"`,
		`token = "identifier"`, `key: "user-12345"`, "PRIMARY_KEY=order_id2",
		"The password is incorrect.", "Password: the one that you chose", "--- PASS: TestLogin2 (0.01s)",
		"use the --password flag to set it", `credentials: "include"`,
		"save({\n  password: hashedPassword\n})", "PWD=/tmp", `getpass('Password: ', stream=None)`,
		`print("password: " + name + "!")`, "docker run -p 8080:80 app",
		"mysql -u root -p shop", "git@github.com:bob/app.git", "showPassword: false",
		"password: config.password", "password: Settings.Database", "password = form.value\n",
		"password: DataTypes.STRING\n", "password: faker.word,", "password = forms.CharField\n",
		"| password | description |", "| password | VARCHAR(255) |", "cat a | grep password | base64 | less",
		"senha: req.body.senha", "self.senha = senha", "Das Passwort ist falsch.", "密码：请输入密码",
		"commit 3f786850e387550fdab836ed7e6dc881de23001b", "id 123e4567-e89b-12d3-a456-426614174000", `["password", "username"]`,
	} {
		wantMasked(t, example)
	}
}

func TestTokensAreMaskedAfterAndWithinEscapes(t *testing.T) {
	body := strings.Repeat("a1", 16)
	for _, token := range []string{
		"ghp_" + body + "abcd", "sk-" + body, "AKIA" + strings.Repeat("Q7", 8), "dapi" + body, "shpat_" + body, "dop_v1_" + body + body,
	} {
		for _, around := range [][2]string{
			{"", ""}, {"(", "), and"}, {`a\n`, `\nb`}, {`a\\n`, ""}, {`a\t`, ""},
			{`a\u000a`, ""}, {"x\x1b[1;32m", "\x1b[0m"}, {`\u001b[32m`, `\u001b[0m`},
			{`\033[32m`, ""}, {"\x1b(B", ""}, {"q%3D", "%26page"}, {"q%253D", ""}, {"&quot;", "&quot;"}, {"鍵は", "です"},
		} {
			wantMasked(t, around[0]+"«"+token+"»"+around[1])
		}
		wantMasked(t, "\x1b[31m«"+token[:4]+"\x1b[0m"+token[4:]+"» found")
		wantMasked(t, "Ran «"+strings.ReplaceAll(token, "_", `\_`)+"»")
	}
}

func TestEveryRuleCompilesAndMatchesNothingEmpty(t *testing.T) {
	if count := len(gitleaksRules()); count < 200 {
		t.Fatalf("gitleaks gave %d rules", count)
	}
	for _, r := range rules().rules {
		if found := r.find(" ", span{0, 1}); len(found) > 0 || len(r.keywords) == 0 {
			t.Errorf("the rule for %q found %v", r.keywords, found)
		}
	}
}

func TestATokenIsMaskedInAnyTextAndEncoding(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"password", "=", ":", `"`, `\`, "%", "%4", "&", ";", "\x1b", "\x1b[0m", " ", "\n", "é", "\xff", "key", "://", "@", "x1",
	})
	rapid.Check(t, func(t *rapid.T) {
		body := rapid.StringMatching(`[A-Za-z0-9]{36}`).Draw(t, "body")
		noise := func() string { return strings.Join(rapid.SliceOfN(pieces, 0, 12).Draw(t, "noise"), "") }
		text := noise() + "\nghp_" + body + "\n" + noise()
		quoted, err := json.Marshal(text)
		if err != nil {
			t.Fatal(err)
		}
		for _, spelling := range []string{text, string(quoted), url.QueryEscape(text)} {
			if got := Mask(spelling); strings.Contains(got, body[:12]) || strings.Contains(got, body[24:]) {
				t.Fatalf("%q became %q", spelling, got)
			}
		}
	})
}

func TestASecretIsMaskedWhereItIsRepeatedWithoutItsLabel(t *testing.T) {
	prompt, answer := "DB_PASSWORD=tr0ub4dor\nPOSTGRES_PASSWORD=postgres", "tr0ub4dor is not what postgres expects."
	MaskAll([]*string{&answer, &prompt})
	if want := "[MASKED] is not what postgres expects."; answer != want {
		t.Errorf("got %q, want %q", answer, want)
	}
}

func TestMaskCut(t *testing.T) {
	for text, want := range map[string]string{"use dop_v1_a1a1a1": "use [MASKED]", "use the configurat": "use the configurat"} {
		if got := MaskCut(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func BenchmarkMask(b *testing.B) {
	for name, line := range map[string]string{
		"prose":  "The queue is polled every nine seconds, so a refund waits for its turn.\n",
		"code":   "func login(user, password string) error { token, err := api.Auth(key); return err }\n",
		"labels": `password="token=key:`,
	} {
		text := strings.Repeat(line, 1<<20/len(line))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Mask(text)
			}
		})
	}
}

func BenchmarkFirstUse(b *testing.B) {
	for b.Loop() {
		loadRules()
	}
}
