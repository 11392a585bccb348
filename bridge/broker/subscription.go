package broker

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

const (
	betaHeader = "Anthropic-Beta"
	// oauthBeta has the Messages API accept a subscription's token.
	oauthBeta = "oauth-2025-04-20"

	// chatGPTURL is where Codex sends a subscriber's requests.
	chatGPTURL = "https://chatgpt.com/backend-api/codex"
)

// betas lists the beta features that a request asks for.
func betas(header http.Header) []string {
	return strings.FieldsFunc(strings.Join(header.Values(betaHeader), ","), func(r rune) bool { return r == ',' || r == ' ' })
}

func claudeSubscription(header http.Header, token string) error {
	if asked := betas(header); !slices.Contains(asked, oauthBeta) {
		header.Set(betaHeader, strings.Join(append(asked, oauthBeta), ","))
	}
	return bearer(header, token)
}

type chatGPTClaims struct {
	jwt.RegisteredClaims
	Auth struct {
		Account   string `json:"chatgpt_account_id"`
		Residency string `json:"chatgpt_compute_residency"`
	} `json:"https://api.openai.com/auth"`
}

// chatGPTSubscription never refreshes the token: a refresh token works once, and every pod has the same Secret.
func chatGPTSubscription(header http.Header, token string) error {
	const remedy = "put tokens.access_token from a current ~/.codex/auth.json there"
	var claims chatGPTClaims
	// It is for ChatGPT to verify the token.
	if _, _, err := jwt.NewParser().ParseUnverified(token, &claims); err != nil || claims.Auth.Account == "" {
		return errors.New("apiKey in its Secret is not a ChatGPT access token: " + remedy)
	}
	if expiry := claims.ExpiresAt; expiry != nil && time.Now().After(expiry.Time) {
		return fmt.Errorf("the ChatGPT token in its Secret expired at %s: %s", expiry.UTC().Format(time.RFC3339), remedy)
	}
	header.Set("Chatgpt-Account-Id", claims.Auth.Account)
	if residency := claims.Auth.Residency; residency != "" && residency != "no_constraint" {
		header.Set("X-Openai-Internal-Codex-Residency", residency)
	}
	return bearer(header, token)
}
