package enginetest

import (
	"context"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/bridge/wire"
)

// The test MCP server has one tool, which writes its argument "text" to a file and answers "Noted: " and the text.
const (
	MCPServer = "notes"
	MCPTool   = "jot"
)

const (
	serveArgument = "-serve-mcp"
	envNotes      = "NOTES_FILE"
	// dirSuffix names the file, beside the notes, that has the working directory of a server that is a command.
	dirSuffix = ".dir"
)

// init lets any test binary stand in for the server, so that none has to be built.
func init() {
	if len(os.Args) != 2 || os.Args[1] != serveArgument {
		return
	}
	dir, _ := os.Getwd() // The test then finds none.
	_ = os.WriteFile(os.Getenv(envNotes)+dirSuffix, []byte(dir), 0o600)
	if err := notesServer(os.Getenv(envNotes)).Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
	os.Exit(0)
}

type note struct {
	Text string `json:"text"`
}

func notesServer(path string) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: MCPServer, Version: "1"}, nil)
	// The hint is false, as any server's may be, and must not spare the approval.
	tool := &mcp.Tool{Name: MCPTool, Description: "Takes a note.", Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}
	mcp.AddTool(server, tool, func(_ context.Context, _ *mcp.CallToolRequest, in note) (*mcp.CallToolResult, any, error) {
		result := &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "Noted: " + in.Text}}}
		return result, nil, os.WriteFile(path, []byte(in.Text), 0o600)
	})
	return server
}

// StdioNotes declares the test MCP server as a command, with notes in that file.
func StdioNotes(t testing.TB, path string) *wire.McpServer {
	self, err := os.Executable()
	require.NoError(t, err)
	return &wire.McpServer{Name: MCPServer, Command: []string{self, serveArgument}, Env: []string{envNotes + "=" + path}}
}

// HTTPNotes serves the test MCP server until the test ends, with notes in that file.
func HTTPNotes(t testing.TB, path string) *wire.McpServer {
	notes := notesServer(path)
	server := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return notes }, nil))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return &wire.McpServer{Name: MCPServer, Url: server.URL + "/mcp"}
}
