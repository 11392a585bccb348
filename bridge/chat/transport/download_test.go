package transport

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/bridge/chat"
)

func TestOnlyThePlatformsHostsCount(t *testing.T) {
	hosts := Hosts{Base: "http://proxy.test:8080/api", Domains: []string{"chat.test"}}
	for address, want := range map[string]bool{
		"http://PROXY.test:8080/files/a": true, "https://chat.test/a": true, "https://files.Chat.test/a": true,
		"http://proxy.test/a": false, "https://proxy.test:8080/a": false, "http://files.chat.test/a": false,
		"https://otherchat.test/a": false, "https://chat.test.other.test/a": false, "https://chat.test@other.test/a": false,
		"https://chat.test:8443/a": false, "/a": false,
	} {
		parsed, err := url.Parse(address)
		require.NoError(t, err)
		assert.Equal(t, want, hosts.have(parsed), address)
	}
}

// download gets a file over a pipe, on whose other end respond writes the response.
func download(t *testing.T, respond func(io.Writer)) (io.Reader, error) {
	client := New("Chat")
	client.http.Transport = &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		t.Cleanup(func() { _ = far.Close() })
		go func() {
			_, _ = http.ReadRequest(bufio.NewReader(far))
			respond(far)
		}()
		return near, nil
	}}
	resp, err := client.Download(t.Context(), Hosts{Base: "http://chat.test"}, "http://chat.test/file", "")
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() { _ = resp.Body.Close() })
	return resp.Body, nil
}

const header = "HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n"

func TestALargeSlowFileAndASlowReaderMeetNoLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const size = 2 * maxResponseBytes
		body, err := download(t, func(w io.Writer) {
			fmt.Fprintf(w, header, size)
			for range 64 {
				time.Sleep(CallTimeout - time.Second)
				_, _ = w.Write(make([]byte, size/64))
			}
		})
		require.NoError(t, err)
		_, err = io.CopyN(io.Discard, body, 1)
		require.NoError(t, err)
		time.Sleep(time.Hour)

		n, err := io.Copy(io.Discard, body)
		require.NoError(t, err)
		assert.EqualValues(t, size-1, n)
	})
}

func TestAStallEndsTheDownload(t *testing.T) {
	for _, sent := range []string{"", fmt.Sprintf(header, 10) + "half"} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			body, err := download(t, func(w io.Writer) { _, _ = io.WriteString(w, sent) })
			if err == nil {
				_, err = io.ReadAll(body)
			}
			require.ErrorContains(t, err, "nothing came for 30s")
			assert.Equal(t, chat.Unavailable, chat.Classify(err).Failure)
			assert.Equal(t, CallTimeout, time.Since(began))
		})
	}
}
