package broker

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	testRegion       = "eu-west-1"
	testAccessKey    = "MADEUPACCESSKEY"
	testSecretKey    = "made-up/secret+key"
	testSessionToken = "made-up/session+token=="
	testPodToken     = "made-up-pod-token"
)

// TestMain keeps the SDK's default addresses out of reach: all but loopback goes to a proxy that refuses it.
func TestMain(m *testing.M) {
	fence := httptest.NewServer(http.NotFoundHandler())
	defer fence.Close()
	for name, value := range map[string]string{"HTTP_PROXY": fence.URL, "HTTPS_PROXY": fence.URL, "NO_PROXY": "localhost"} {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

var signature = regexp.MustCompile(`^AWS4-HMAC-SHA256 Credential=` + testAccessKey + `/(\d{8}/` + testRegion +
	`/bedrock-mantle/aws4_request), SignedHeaders=(\S+), Signature=(\w+)$`)

// signedOnly stands in for Bedrock's door. It checks Signature Version 4 without the SDK that made it.
func signedOnly(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		parts := signature.FindStringSubmatch(r.Header.Get("Authorization"))
		if parts == nil || parts[3] != sign(r, body, parts[1], parts[2]) ||
			r.Header.Get("X-Amz-Security-Token") != testSessionToken || r.Header.Get("X-Api-Key") != "" {
			http.Error(w, "the signature does not match", http.StatusForbidden)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		http.StripPrefix("/anthropic", next).ServeHTTP(w, r)
	}
}

func sign(r *http.Request, body []byte, scope, signed string) string {
	header := r.Header.Clone()
	header.Set("Host", r.Host)
	canonical := []string{r.Method, r.URL.EscapedPath(), r.URL.Query().Encode()}
	for name := range strings.SplitSeq(signed, ";") {
		canonical = append(canonical, name+":"+strings.Join(header.Values(name), ","))
	}
	canonical = append(canonical, "", signed, fmt.Sprintf("%x", sha256.Sum256(body)))
	message := fmt.Sprintf("AWS4-HMAC-SHA256\n%s\n%s\n%x", header.Get("X-Amz-Date"), scope, sha256.Sum256([]byte(strings.Join(canonical, "\n"))))

	key := []byte("AWS4" + testSecretKey)
	for _, part := range append(strings.Split(scope, "/"), message) {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(part))
		key = mac.Sum(nil)
	}
	return fmt.Sprintf("%x", key)
}

// identities is a loopback source of made-up credentials, and the only AWS address in the test's environment.
type identities struct {
	url, tokenFile string
	served         atomic.Int32
}

func newIdentities(t *testing.T, lifetime time.Duration) *identities {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "") // This has it restored.
			require.NoError(t, os.Unsetenv(name))
		}
	}
	i := &identities{tokenFile: filepath.Join(t.TempDir(), "token")}
	require.NoError(t, os.WriteFile(i.tokenFile, []byte(testPodToken), 0o600))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		i.served.Add(1)
		expiry := time.Now().Add(lifetime).UTC().Format(time.RFC3339)
		assert.NotContains(t, r.URL.Path, "/latest/", "the node's identity was asked for")
		switch {
		case r.Header.Get("Authorization") == testPodToken:
			fmt.Fprintf(w, `{"AccessKeyId":%q,"SecretAccessKey":%q,"Token":%q,"Expiration":%q}`,
				testAccessKey, testSecretKey, testSessionToken, expiry)
		case r.FormValue("Action") == "AssumeRoleWithWebIdentity" && r.FormValue("WebIdentityToken") == testPodToken:
			fmt.Fprintf(w, `<AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
				<AccessKeyId>%s</AccessKeyId><SecretAccessKey>%s</SecretAccessKey><SessionToken>%s</SessionToken>
				<Expiration>%s</Expiration></Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>`,
				testAccessKey, testSecretKey, testSessionToken, expiry)
		default:
			w.WriteHeader(http.StatusForbidden)
			fmt.Fprint(w, `<ErrorResponse><Error><Code>AccessDenied</Code><Message>Not authorized</Message></Error></ErrorResponse>`)
		}
	}))
	t.Cleanup(server.Close)
	i.url = server.URL
	t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", i.url)
	t.Setenv("AWS_ENDPOINT_URL_STS", i.url)
	return i
}

func (i *identities) asContainerCredentials(t *testing.T) {
	t.Setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", i.url+"/v1/credentials")
	t.Setenv("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE", i.tokenFile)
}

func (i *identities) asWebIdentity(t *testing.T) {
	t.Setenv("AWS_ROLE_ARN", "arn:aws:iam::000000000000:role/made-up")
	t.Setenv("AWS_WEB_IDENTITY_TOKEN_FILE", i.tokenFile)
}
