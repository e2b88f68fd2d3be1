import type { Session } from "./session.js";

export function offerAvatars(session: Session, show: () => void): void {
  void [session, show];
}
