// Parley's plug-in for OpenCode. It decides nothing: it puts each model request and each tool call to the
// runner, as JSON lines on the server's standard streams.
import { dlopen } from "bun:ffi"
import { createInterface } from "node:readline"

const waiting = new Map()
let lastID = 0

createInterface({ input: process.stdin })
  .on("line", (line) => {
    const reply = JSON.parse(line)
    waiting.get(reply.id)?.(reply)
    waiting.delete(reply.id)
  })
  .on("close", () => process.exit(0))

async function ask(request) {
  const id = ++lastID
  const reply = await new Promise((resolve) => {
    waiting.set(id, resolve)
    process.stdout.write("\n" + JSON.stringify({ id, ...request }) + "\n")
  })
  if (reply.refusal) throw new Error(reply.refusal)
  return reply
}

// The server has read its password by now. Commands would inherit it, or find it in /proc/PID/environ.
function forgetPassword() {
  const name = "OPENCODE_SERVER_PASSWORD"
  const length = process.env[name].length
  if (process.platform === "linux") {
    const { getenv, memset } = dlopen("libc.so.6", {
      getenv: { args: ["ptr"], returns: "ptr" },
      memset: { args: ["ptr", "int", "usize"], returns: "ptr" },
    }).symbols
    memset(getenv(Buffer.from(name + "\0")), "x".charCodeAt(0), length)
  }
  delete process.env[name]
}
forgetPassword()

export default {
  id: "parley",
  async server(_, { workspace, restore }) {
    // A child's environment leaves out what is undefined.
    const outside = Object.fromEntries(Object.entries(restore).map(([name, value]) => [name, value ?? undefined]))
    return {
      config(config) {
        for (const server of Object.values(config.mcp ?? {})) {
          if (server.type === "local") server.environment = { ...outside, ...server.environment }
        }
        // Without ripgrep these would find nothing, and say that there is nothing.
        if (!Bun.which("rg")) Object.assign(config.permission, { glob: "deny", grep: "deny" })
      },
      "shell.env"(_, output) {
        Object.assign(output.env, outside)
      },
      // A subagent's prompt would bring along any file that it mentions as @path, unasked.
      "chat.message"(_, { parts }) {
        const sent = parts.filter((part) => !part.synthetic && (part.type === "text" || part.url?.startsWith("data:")))
        parts.splice(0, parts.length, ...sent)
      },
      async "experimental.chat.system.transform"({ sessionID }, { system }) {
        const { text } = await ask({ hook: "model", session: sessionID })
        const place = /  Working directory: .*\n  Workspace root folder: .*\n  Is directory a git repo: .*/
        system[0] = system[0].replace(place, () => "  Working directory: " + workspace)
        if (text) system.push(text)
      },
      async "tool.execute.before"({ sessionID, callID, tool }, { args }) {
        const { input } = await ask({ hook: "call", session: sessionID, call: callID, tool, input: args })
        Object.assign(args, input)
      },
      async "tool.execute.after"({ sessionID }) {
        await ask({ hook: "result", session: sessionID })
      },
      tool: {
        propose_plan: {
          description: "Puts your finished plan to the user, who approves it or sends it back with feedback.",
          args: { plan: { type: "string", description: "The whole plan, in Markdown." } },
          // Only an approved call gets this far.
          execute: async () => "The user approved the plan. Planning is over: carry it out now.",
        },
      },
    }
  },
}
