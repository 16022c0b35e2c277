package secrets

import (
	"testing"

	"github.com/zricethezav/gitleaks/v8/config"
)

func TestTheRulesAreThoseOfTheModulesGitleaks(t *testing.T) {
	t.Parallel()
	if gitleaksConfig != config.DefaultConfig {
		t.Error("copy config/gitleaks.toml and LICENSE from the module to the folder gitleaks")
	}
}
