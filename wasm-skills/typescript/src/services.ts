import { type Bytes, concat, decode, encode } from "./bytes";
import { addressOf, host } from "./host";

/** A request that Cordon could not or would not carry out. */
export class HostError extends Error {
  override name = "HostError";
  /** "EACCES" if a grant, a policy or a person refused it, as for a file. */
  code?: "EACCES";
}

/** Sends a request to a function of cordon_v1, and waits for the reply. */
export function request<Reply>(service: string, header: object, body: Uint8Array = new Uint8Array()): [Reply, Bytes] {
  const message = concat([encode(`${JSON.stringify(header)}\n`), body]);
  const size = host.invoke("cordon_v1", service, addressOf(message), message.length);
  if (size < 0) throw new HostError(`a request for ${service} may have at most 16 MiB`);
  const answer = new Uint8Array(size);
  host.invoke("cordon_v1", "reply", addressOf(answer), size);
  const lineEnd = answer.indexOf(0x0a);
  const reply: Reply & { error?: string; denied?: boolean } = JSON.parse(decode(answer.subarray(0, lineEnd)));
  if (reply.error) throw Object.assign(new HostError(reply.error), reply.denied ? { code: "EACCES" } : {});
  return [reply, answer.subarray(lineEnd + 1)];
}
