// The customer's page.
import { useChat } from "@ai-sdk/react";
import { convertFileListToFileUIParts, DefaultChatTransport, isToolUIPart, type UIMessage } from "ai";
import { type ReactNode, type SubmitEvent, useEffect } from "react";

/** Sessions are kept by user, so every customer can have the same id. */
const id = "support";

/** The server did not take a message. */
class Refusal extends Error {
  code = "";
}

const transport = new DefaultChatTransport({
  api: "/api/chat",
  // The server has the history, so only the new message is sent.
  prepareSendMessagesRequest: ({ messages }) => ({ body: { id, messages: messages.slice(-1) } }),
  prepareReconnectToStreamRequest: () => ({ api: `/api/chat/${id}/stream?replay=true` }),
  // By itself, the transport makes an error's whole body its message.
  async fetch(url, init) {
    const response = await fetch(url, init);
    if (init?.method !== "POST" || response.status < 400 || response.status >= 500) return response;
    const { code, message } = (await response.json()).error;
    throw Object.assign(new Refusal(message), { code });
  },
});

const REFUND_STATES: Record<string, string> = {
  "approval-requested": "waits for our staff",
  "output-available": "paid",
  "output-denied": "declined",
  "output-error": "failed",
};

export async function loadMessages(): Promise<UIMessage[]> {
  return (await (await fetch(`/api/chat/${id}`)).json()).messages;
}

async function startOver(): Promise<void> {
  await fetch(`/api/sessions/${id}`, { method: "DELETE" });
  location.reload();
}

/** Calls `onAnswer` when staff have answered the request, and returns a function that stops watching. */
function watchRequest(requestId: string, onAnswer: () => void): () => void {
  const events = new EventSource(`/api/sessions/${id}/events?wait=true`);
  function answered(): void {
    if (events.readyState === EventSource.CLOSED) return;
    events.close();
    onAnswer();
  }
  events.onmessage = answered;
  // The answer may have come while the page was not connected, as after a restart of the server.
  events.onopen = async () => {
    const { pending }: { pending: { id: string }[] } = await (await fetch(`/api/sessions/${id}`)).json();
    if (!pending.some((request) => request.id === requestId)) answered();
  };
  return () => events.close();
}

function show(part: UIMessage["parts"][number], key: number): ReactNode {
  if (part.type === "text") return <p key={key}>{part.text}</p>;
  if (isToolUIPart(part)) return <aside key={key}>Refund: {REFUND_STATES[part.state] ?? "under way"}</aside>;
  if (part.type !== "file") return null;
  if (part.mediaType.startsWith("image/")) return <img key={key} src={part.url} alt="Your attachment" />;
  return <aside key={key}>{part.filename}</aside>;
}

export function Chat({ history }: { history: UIMessage[] }): ReactNode {
  const chat = useChat({ id, messages: history, transport, resume: true, onError });
  const { messages, status, error, sendMessage, setMessages, resumeStream } = chat;
  const isBusy = status === "submitted" || status === "streaming";
  const calls = messages.flatMap(({ parts }) => parts.filter(isToolUIPart));
  const requestId = calls.find(({ state }) => state === "approval-requested")?.approval?.id;

  useEffect(() => {
    if (requestId && !isBusy) return watchRequest(requestId, resumeStream);
  }, [requestId, isBusy, resumeStream]);

  /** A message that was refused must not look sent. */
  function onError(error: Error): void {
    if (error instanceof Refusal) setMessages((all) => all.slice(0, -1));
  }

  /** Only the server knows whether the last message arrived. */
  async function reconnect(): Promise<void> {
    await loadMessages().then(setMessages, () => {});
    await resumeStream();
  }

  async function send(event: SubmitEvent<HTMLFormElement>): Promise<void> {
    event.preventDefault();
    const form = event.currentTarget;
    const message = { text: form.text.value, files: await convertFileListToFileUIParts(form.files.files) };
    form.reset();
    await sendMessage(message);
  }

  return (
    <>
      <h1>Bookshop support</h1>
      {messages.map((message) => (
        <article key={message.id} className={message.role}>
          {message.parts.map(show)}
        </article>
      ))}
      {error && (
        <p role="alert">
          {error.message}{" "}
          {!(error instanceof Refusal) && (
            <button type="button" onClick={reconnect}>
              Reconnect
            </button>
          )}
          {error instanceof Refusal && error.code === "session_full" && !requestId && (
            <button type="button" onClick={startOver}>
              Delete this chat and start a new one
            </button>
          )}
        </p>
      )}
      <form onSubmit={send}>
        <input name="text" aria-label="Message" placeholder="Say hello" autoComplete="off" required />
        <input name="files" aria-label="Attachments" type="file" accept=".png,.jpg,.jpeg,.gif,.webp,.pdf" multiple />
        <button type="submit" disabled={isBusy}>
          Send
        </button>
      </form>
    </>
  );
}
