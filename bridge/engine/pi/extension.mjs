// Parley's extension for Pi. Pi runs far from the workspace, so its tools are defined anew here to work in there.
// The engine decides on every call, and answers the tools for a question and a plan.
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";

const settings = JSON.parse(process.env.PARLEY_PI);

// Modules are named by path: a bare name would be looked up around this file, where commands can write.
const cli = realpathSync(process.argv[1]);
const aiDir = createRequire(cli).resolve.paths("@mariozechner/pi-ai").map((dir) => join(dir, "@mariozechner/pi-ai/dist")).find(existsSync);
const load = (dir, file) => import(pathToFileURL(join(dir, file)));
const [builtIn, { resolveReadPath, resolveToCwd }, { resizeImage }, { defaultModelPerProvider }, { getModel }] = await Promise.all([
  load(dirname(cli), "core/tools/index.js"),
  load(dirname(cli), "core/tools/path-utils.js"),
  load(dirname(cli), "utils/image-resize.js"),
  load(dirname(cli), "core/model-resolver.js"),
  load(aiDir, "models.js"),
  // Pi would load the API's client only once the first prompt waits for it.
  load(aiDir, `providers/${settings.api.replace("-messages", "")}.js`),
]);

// Pi has found its own directories by now. From here on, "~" is the agent's home.
process.env.HOME = settings.home;
const { PARLEY_PI, PI_CODING_AGENT_DIR, JITI_FS_CACHE, ...commandEnv } = process.env;

// ask sends a request to the engine as the title of a dialog, and returns {allow, text}. A stop withdraws it.
async function ask(ctx, request) {
  const reply = await ctx.ui.input(JSON.stringify(request), "", { signal: ctx.signal });
  return reply ? JSON.parse(reply) : { allow: false, text: "The turn was stopped." };
}

const string = (description) => ({ type: "string", description });
const list = (items) => ({ type: "array", items });
const object = (properties, ...optional) => ({
  type: "object",
  properties,
  required: Object.keys(properties).filter((name) => !optional.includes(name)),
});
const result = (text) => ({ content: [{ type: "text", text }], details: {} });

// For a text that only looks like the file's, Pi would also change quotes, dashes and spaces all through the file.
function exactOnly(edit) {
  const withLF = (text) => text.replace(/\r\n?/g, "\n");
  const execute = async (id, input, ...rest) => {
    const path = resolveToCwd(input.path, settings.dir);
    const content = statSync(path).isFile() ? withLF(readFileSync(path, "utf8")) : "";
    if (!input.edits.every(({ oldText }) => content.includes(withLF(oldText)))) {
      throw new Error("Each oldText has to match the file exactly, with its whitespace and punctuation.");
    }
    return edit.execute(id, input, ...rest);
  };
  return { ...edit, execute };
}

const workTools = [
  builtIn.createReadToolDefinition(settings.dir),
  builtIn.createLsToolDefinition(settings.dir),
  builtIn.createGrepToolDefinition(settings.dir),
  exactOnly(builtIn.createEditToolDefinition(settings.dir)),
  builtIn.createWriteToolDefinition(settings.dir),
  builtIn.createBashToolDefinition(settings.dir, { spawnHook: (spawn) => ({ ...spawn, env: commandEnv }) }),
];

const chatTools = [
  {
    name: "todowrite",
    description: "Show the user your todo list for work of several steps. Give the whole list each time.",
    parameters: object({
      todos: list(object({ content: string("The step"), status: { type: "string", enum: ["pending", "in_progress", "completed"] } })),
    }),
    execute: async () => result("The list is on show."),
  },
  {
    name: "question",
    description: "Ask the user one question, and wait for the answer. The user can always write an answer of their own.",
    parameters: object(
      {
        question: string("The question, in Markdown"),
        options: list(object({ label: string("A few words"), description: string("What choosing it means") }, "description")),
        multiple: { type: "boolean", description: "Whether several options may be chosen" },
      },
      "options",
      "multiple",
    ),
    execute: async (_id, input, _signal, _update, ctx) => result((await ask(ctx, { kind: "question", input })).text),
  },
  settings.planning && {
    name: "propose_plan",
    description: "Submit your plan to the user, and wait for their approval or feedback.",
    parameters: object({ plan: string("The whole plan, in Markdown") }),
    execute: async (_id, input, _signal, _update, ctx) => result((await ask(ctx, { kind: "plan", input })).text),
  },
].filter(Boolean);

// chosenModel is exactly the model that was asked for. Only one that Pi knows has a price.
function chosenModel() {
  const id = settings.model || defaultModelPerProvider[settings.provider];
  const model = getModel(settings.provider, id) ?? {
    id,
    reasoning: settings.reasoning,
    input: ["text", "image"],
    cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
    contextWindow: 128000,
    maxTokens: 16384,
    // Behind the broker, Pi cannot tell a compatible server from OpenAI's by its address.
    compat: { supportsStore: false, supportsDeveloperRole: false },
  };
  return { ...model, name: settings.modelName, api: settings.api, baseUrl: settings.url };
}

// withTruePath gives a call's path as the tool will take it: Pi drops a leading "@", and tries other spellings.
function withTruePath(tool, input) {
  if (tool === "bash") return input;
  const resolve = tool === "read" ? resolveReadPath : resolveToCwd;
  return { ...input, path: resolve(input.path || ".", settings.dir) };
}

export default function (pi) {
  pi.registerProvider(settings.provider, { baseUrl: settings.url, apiKey: settings.key, models: [chosenModel()] });

  // Side by side, a command could change where a path leads after that path was approved.
  for (const tool of [...workTools, ...chatTools]) {
    pi.registerTool({ label: tool.name, promptSnippet: tool.description, ...tool, executionMode: "sequential" });
  }

  pi.on("tool_call", async ({ toolName: tool, toolCallId, input }, ctx) => {
    if (chatTools.some(({ name }) => name === tool)) return;
    const { allow, text } = await ask(ctx, { kind: "tool", tool, input: withTruePath(tool, input) });
    if (allow) return;
    ctx.ui.setStatus(toolCallId, "denied");
    return { block: true, reason: text };
  });

  // Asked for each prompt, so that changed instructions need no new process.
  pi.on("before_agent_start", async ({ systemPrompt }, ctx) => {
    const { text } = await ask(ctx, { kind: "instructions" });
    const own = systemPrompt.replace(/^(Current working directory: ).*$/m, (_line, label) => label + settings.dir);
    return { systemPrompt: `${own}\n\n${text}`.trimEnd() };
  });

  // A picture that the API refuses would stay in the session, and fail every later turn.
  pi.on("input", async ({ text, images }) => {
    if (!images?.length) return;
    const fitted = [];
    for (const image of images) {
      const small = await resizeImage(image);
      if (small) fitted.push({ type: "image", data: small.data, mimeType: small.mimeType });
      else text += "\n\n[A picture could not be decoded, and was left out.]";
    }
    return { action: "transform", text, images: fitted };
  });

  // Each delta would carry two copies of the answer so far. The event's message is Pi's copy for listeners.
  pi.on("message_update", (event) => {
    delete event.assistantMessageEvent.partial;
    event.message.content = [];
  });
}
