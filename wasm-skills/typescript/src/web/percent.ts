import { decode, encode } from "../bytes";

/** Encodes what is not printable ASCII, and the characters of `also`. */
export function percentEncode(text: string, also: string): string {
  return text.replace(/[^a-zA-Z0-9]/gu, (character) => {
    if (character >= " " && character <= "~" && !also.includes(character)) return character;
    return encode(character).toHex().toUpperCase().replace(/../g, "%$&");
  });
}

/** Leaves a % that begins no escape, where decodeURIComponent would throw. */
export function percentDecode(text: string): string {
  return text.replace(/(%[0-9a-f]{2})+/gi, (run) => decode(Uint8Array.fromHex(run.replaceAll("%", ""))));
}
