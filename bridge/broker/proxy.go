package broker

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/go-logr/logr"

	"github.com/parley-operator/parley/bridge/redact"
	"github.com/parley-operator/parley/bridge/wire"
)

// maxErrorBytes bounds an error's body, which is read whole to take the key out.
const maxErrorBytes = 1 << 20

// droppedHeaders never reach a provider.
var droppedHeaders = []string{
	// The caller's credentials, and its choice of who pays.
	"Authorization", "X-Api-Key", "Api-Key", "Cookie", "Openai-Organization", "Openai-Project",
	// Ways to turn an allowed request into another.
	"Connection", "Upgrade", "X-Http-Method", "X-Http-Method-Override", "X-Method-Override", "X-Original-Url", "X-Rewrite-Url",
	// Ways to get an error in a form that hides the key from redaction.
	"Accept-Encoding", "Accept-Charset", "Range",
}

// modelProxy passes requests for inference to one provider, with its key.
type modelProxy struct {
	name      string
	api       api
	root      *url.URL
	keyFile   string
	transport *http.Transport
	log       logr.Logger
}

// serveModel serves a provider on a loopback port of its own, until stop is called.
func serveModel(provider wire.Provider, keysDir string, log logr.Logger) (_ *wire.ProviderEndpoint, stop func(), _ error) {
	proxy, err := newModelProxy(provider, keysDir, log)
	if err != nil {
		return nil, nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, nil, err
	}
	server := &http.Server{Handler: proxy, ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }()
	endpoint := &wire.ProviderEndpoint{Name: provider.Name, Type: provider.Type, Url: "http://" + listener.Addr().String()}
	return endpoint, func() {
		_ = server.Close()
		proxy.transport.CloseIdleConnections()
	}, nil
}

func newModelProxy(provider wire.Provider, keysDir string, log logr.Logger) (*modelProxy, error) {
	api, known := apis[provider.Type]
	if !known {
		return nil, fmt.Errorf("unknown type %q", provider.Type)
	}
	root, err := url.Parse(cmp.Or(strings.TrimSpace(provider.BaseURL), api.baseURL))
	if err != nil || root.Host == "" || (root.Scheme != "https" && root.Scheme != "http") {
		return nil, fmt.Errorf("baseURL %q is not an http or https address", redact.Text(provider.BaseURL))
	}
	root.Path = strings.TrimSuffix(strings.TrimRight(root.Path, "/"), "/v1")
	return &modelProxy{
		name:    provider.Name,
		api:     api,
		root:    root,
		keyFile: filepath.Join(keysDir, provider.Name),
		log:     log.WithValues("provider", provider.Name),
		transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
			TLSHandshakeTimeout: 10 * time.Second,
			DisableCompression:  true,
			// Connections stay open between turns, and pings find those that died meanwhile.
			MaxIdleConnsPerHost: 16,
			ForceAttemptHTTP2:   true,
			HTTP2:               &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
		},
	}, nil
}

func (p *modelProxy) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if !p.api.allows(request) {
		p.refuse(w, refusal{http.StatusNotFound, fmt.Sprintf("only POST to %s is passed on, not %.16s %.200q",
			strings.Join(p.api.paths, " or "), request.Method, request.URL.EscapedPath())})
		return
	}
	key, err := readKey(p.keyFile)
	if err != nil {
		p.refuse(w, misconfigured(err.Error()))
		return
	}
	// Otherwise the server closes the request's body at the answer's first byte, which can cut the answer off.
	_ = http.NewResponseController(w).EnableFullDuplex()
	(&httputil.ReverseProxy{
		Transport:      p.transport,
		FlushInterval:  -1,
		Rewrite:        func(r *httputil.ProxyRequest) { p.rewrite(r, key) },
		ModifyResponse: func(response *http.Response) error { return screen(response, key) },
		ErrorLog:       slog.NewLogLogger(logr.ToSlogHandler(p.log), slog.LevelInfo),
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			if request.Context().Err() != nil {
				panic(http.ErrAbortHandler)
			}
			cause := refusal{http.StatusBadGateway, fmt.Sprintf("cannot reach %s: %v", p.root.Host, err)}
			errors.As(err, &cause)
			p.refuse(w, refusal{cause.status, redact.Text(cause.message, key)})
		},
	}).ServeHTTP(w, request)
}

func (p *modelProxy) refuse(w http.ResponseWriter, r refusal) {
	p.log.Info("Refused a request", "status", r.status, "reason", r.message)
	p.api.refuse(w, refusal{r.status, fmt.Sprintf("provider %s: %s", p.name, r.message)})
}

// rewrite takes nothing of the caller's URL but the allowed path, and Anthropic's switch for beta features.
func (p *modelProxy) rewrite(r *httputil.ProxyRequest, key string) {
	target := *p.root
	target.Path += r.In.URL.Path
	if r.In.URL.Query().Get("beta") == "true" {
		query := target.Query()
		query.Set("beta", "true")
		target.RawQuery = query.Encode()
	}
	r.Out.URL, r.Out.Host, r.Out.Trailer = &target, "", nil
	for _, header := range droppedHeaders {
		r.Out.Header.Del(header)
	}
	r.Out.Header.Set(p.api.keyHeader, p.api.keyPrefix+key)
}

// readKey reads the file anew each time, since the kubelet replaces it when the Secret changes.
func readKey(path string) (string, error) {
	data, err := os.ReadFile(path)
	key := strings.TrimSpace(strings.TrimPrefix(string(data), "\uFEFF"))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", errors.New("its key is missing: check that its Secret exists and has apiKey")
	case err != nil:
		return "", fmt.Errorf("its key cannot be read: %w", err)
	case key == "":
		return "", errors.New("apiKey in its Secret is empty")
	case strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }):
		return "", errors.New("apiKey in its Secret holds a space, a line break or a character outside ASCII")
	}
	return key, nil
}

// screen keeps redirects and echoes of the key from the caller.
func screen(response *http.Response, key string) error {
	for _, values := range response.Header {
		for i, value := range values {
			if strings.Contains(value, key) {
				values[i] = redact.Text(value, key)
			}
		}
	}
	switch response.StatusCode / 100 {
	case 2:
		return nil
	case 3:
		return misconfigured(fmt.Sprintf("it redirects to %.200q, which is never followed: correct its baseURL",
			response.Header.Get("Location")))
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes+1))
	if err != nil || len(body) > maxErrorBytes || response.Header.Get("Content-Encoding") != "" {
		return refusal{response.StatusCode, "it answered " + response.Status + ", with a body that cannot be read"}
	}
	_ = response.Body.Close()
	clean := redact.Text(string(body), key)
	response.Body = io.NopCloser(strings.NewReader(clean))
	response.Header.Set("Content-Length", strconv.Itoa(len(clean)))
	return nil
}
