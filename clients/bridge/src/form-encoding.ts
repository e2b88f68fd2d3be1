// Text as Java's URLEncoder writes it, which both peers use.
import { unescape } from "node:querystring";

export const formEncode = (text: string) => new URLSearchParams({ "": text }).toString().slice(1);

/** Some senders do not encode; markup gives them away, and then a plus is a plus. */
export const formDecode = (text: string) => (text.includes("<") ? text : unescape(text.replaceAll("+", " ")));
