// An agent for Parley's sse protocol, which docs/sse-protocol.md defines. It echoes the prompt, and
// asks for permission to shout it.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

// agent runs one turn. It sends events with send, and waits for a person's decision with ask.
async function agent({ prompt, sdkSessionId = randomUUID(), conversationHistory }, send, ask) {
  send("status", { sdkSessionId });
  const turn = conversationHistory.filter(({ role }) => role === "user").length + 1;
  send("text", `Turn ${turn} of session ${sdkSessionId}. You said: ${prompt}`);

  const id = randomUUID();
  const input = { text: prompt };
  send("tool_use", { id, name: "Shout", input });
  const { behavior, message } = await ask({ id, tool_name: "Shout", tool_input: input });
  const allowed = behavior === "allow";
  const content = allowed ? prompt.toUpperCase() : message;
  send("tool_result", { tool_use_id: id, content, is_error: !allowed });

  send("text", content);
  send("result", { sdkSessionId, usage: { input_tokens: 0, output_tokens: 0 } });
}

// waiting holds what resolves each open permission request, by its id.
const waiting = new Map();

async function stream(params, response) {
  response.writeHead(200, { "Content-Type": "text/event-stream" });
  const send = (type, data = "") => {
    const event = { type, data: typeof data === "string" ? data : JSON.stringify(data) };
    response.write(`data: ${JSON.stringify(event)}\n`);
  };
  const ask = (request) =>
    new Promise((resolve) => {
      waiting.set(request.id, resolve);
      // Parley stops a turn by closing its stream.
      response.once("close", () => resolve({ behavior: "deny", message: "Stopped." }));
      send("permission_request", request);
    }).finally(() => waiting.delete(request.id));

  await agent(params, send, ask).catch((error) => send("error", error.message));
  send("done");
  response.end();
}

function decide(decision, response) {
  const resolve = waiting.get(decision.id);
  response.writeHead(resolve ? 204 : 410).end();
  resolve?.(decision);
}

const { hostname, port } = new URL(process.env.PARLEY_SSE_URL);
createServer((request, response) => {
  const handle = request.url.endsWith("/permission") ? decide : stream;
  json(request)
    .then((body) => handle(body, response))
    .catch((error) => response.writeHead(400).end(error.message));
}).listen(port, hostname);
