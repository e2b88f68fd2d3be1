// Text as Java's URLEncoder writes it, which both peers use.

export const formEncode = (text: string) => new URLSearchParams({ "": text }).toString().slice(1);

const STRAY_PERCENT = /%(?![0-9a-f]{2}|u[0-9a-f]{4})/gi;

export function formDecode(text: string): string {
  // Some senders do not encode; markup gives them away, and then a plus is a plus.
  if (text.includes("<")) return text;
  const escaped = text.replaceAll("+", " ").replace(STRAY_PERCENT, "%25");
  try {
    return decodeURIComponent(escaped);
  } catch {
    // SmartBody's C++ senders write UTF-16 as %uXXXX, and Latin-1 as %XX.
    return unescape(escaped);
  }
}
