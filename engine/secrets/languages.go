package secrets

import "strings"

// passwordWords holds the word for password in languages other than English.
var passwordWords = []string{
	"passwort", "kennwort", "wachtwoord", "mot de passe", "mot_de_passe", "motdepasse",
	"contraseña", "contrasena", "senha", "palavra-passe",
	"lösenord", "passord", "adgangskode", "salasana",
	"hasło", "haslo", "heslo", "jelszó", "parolă", "şifre", "lozinka", "kata sandi", "mật khẩu",
	"пароль", "парола", "密码", "密碼", "口令", "パスワード", "비밀번호", "סיסמה", "كلمة المرور", "पासवर्ड", "รหัสผ่าน",
}

var anyPasswordWord = strings.Join(passwordWords, "|")

// translatedRule finds the values that are labelled with one of passwordWords.
func translatedRule() rule {
	var keywords []string
	for _, word := range passwordWords {
		letters := []rune(word)
		// The search for keywords folds only ASCII.
		for _, spelling := range []string{word, strings.ToUpper(word), strings.ToUpper(string(letters[:1])) + string(letters[1:])} {
			keywords = append(keywords, string(lowerASCII(spelling)))
		}
	}
	label := lazy(`(?i)` + anyPasswordWord)
	return rule{keywords: keywords, reach: wordReach, find: func(text string, within span) (found []span) {
		done := 0
		for _, match := range label().FindAllStringIndex(within.of(text), -1) {
			name := span{nameStart(text, within.start+match[0]), within.start + match[1]}
			if name.end <= done {
				continue
			}
			if value, ok := valueOf(text, name, strongLabel); ok {
				found, done = append(found, value), value.end
			}
		}
		return found
	}}
}
